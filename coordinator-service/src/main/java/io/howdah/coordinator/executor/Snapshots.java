package io.howdah.coordinator.executor;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Characteristics.Isolation;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Steps;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Step;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives all of a statement's reads one moment: one snapshot on each server, all taken inside the commit gate.
 *
 * <p>A transaction that keeps its snapshot has that already. Otherwise the snapshot is pinned, and each stage opens its
 * cursor there. A pin also hides the statement's own writes from its later reads.
 */
final class Snapshots {
    private final Transaction transaction;
    private final boolean readsOnly;
    private final int pin;
    private final Set<Server> pinned = new HashSet<>();

    Snapshots(Transaction transaction, boolean readsOnly) {
        this.transaction = transaction;
        this.readsOnly = readsOnly;
        this.pin = transaction.nextId();
    }

    void take(Collection<Server> readers, Entry entry) {
        for (Server server : readers) {
            if (!readsOnly || !transaction.keepsSnapshot(server)) {
                pinned.add(server);
            }
        }
        Step pinning = Step.newBuilder().setPin(pin).build();
        Isolation isolation = transaction.characteristics().isolation();
        if (isolation == Isolation.REPEATABLE_READ || readers.stream().allMatch(Server::isCatalog)) {
            for (Server server : pinned) {
                entry.steps(server).forEach(step -> transaction.later(server, step));
                transaction.later(server, pinning);
            }
            return;
        }
        // The check takes the snapshot where nothing is pinned, and shows that the plan's map is the snapshot's.
        Runnable take = () -> {
            List<Reply> replies = transaction.callAll(
                    readers,
                    server -> pinned.contains(server)
                            ? List.of(pinning, entry.versionCheck())
                            : List.of(entry.versionCheck()));
            if (replies.stream().anyMatch(Reply::getStale)) {
                release();
                throw new StalePlan();
            }
        };
        if (readers.size() < 2 || isolation.keepsSnapshot()) {
            for (Server server : readers) {
                entry.steps(server).forEach(step -> transaction.later(server, step));
            }
            take.run();
            return;
        }
        // Nobody may wait for a lock or a connection inside the gate.
        transaction.callAll(
                readers.stream().filter(server -> !server.isCatalog()).toList(), entry::steps);
        transaction.underGate(readers, take);
    }

    /** Whether a write that takes its own snapshots on these servers must start inside the gate. */
    boolean needsSignals(Collection<Server> servers) {
        return servers.size() > 1 && !transaction.characteristics().isolation().keepsSnapshot();
    }

    /** Whether the statement changes nothing on the workers. */
    boolean readsOnly() {
        return readsOnly;
    }

    boolean isPinned(Server server) {
        return pinned.contains(server);
    }

    int pin() {
        return pin;
    }

    /** Cursors that are open keep their snapshots. */
    void release() {
        pinned.forEach(server -> transaction.later(server, Steps.close(pin)));
        pinned.clear();
    }
}
