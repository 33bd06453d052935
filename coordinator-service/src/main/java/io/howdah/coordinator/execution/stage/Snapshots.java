package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.execution.write.StatementLocks;
import io.howdah.coordinator.transaction.Pins;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Characteristics.Isolation;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Footprint;
import io.howdah.planner.plan.Stage;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives all of a statement's reads one moment: one snapshot on each server, all showing the same commits.
 *
 * <p>A transaction that keeps its snapshot has that already. Otherwise the snapshot is pinned, and each stage opens its
 * cursor there. A pin also hides the statement's own writes from its later reads. A statement that reads in one short stage needs no pin: its tasks run while the commit gates are held.
 */
final class Snapshots {
    private final Links links;
    private final boolean readsOnly;
    private int pin;
    private boolean inherited;
    private final Set<Server> taken = new HashSet<>();
    private final Set<Server> pinned = new HashSet<>();
    private @Nullable Stage leftTo;
    private boolean alone;
    private boolean undoable;

    Snapshots(Links links, boolean readsOnly) {
        this.links = links;
        this.readsOnly = readsOnly;
        this.pin = links.nextId();
    }

    void take(Collection<Server> readers, StatementLocks entry, Footprint reads) {
        taken.addAll(readers);
        for (Server server : readers) {
            if (!readsOnly || !links.keepsSnapshot(server)) {
                pinned.add(server);
            }
        }
        Op pinning = Op.pin(pin);
        Isolation isolation = links.characteristics().isolation();
        if (isolation == Isolation.REPEATABLE_READ || readers.stream().allMatch(Server::isCatalog)) {
            for (Server server : pinned) {
                entry.later(server);
                links.later(server, pinning);
            }
            return;
        }
        // The check takes the snapshot where nothing is pinned, and shows that the plan's map is the snapshot's.
        Function<Server, List<Op>> snapshot = server ->
                pinned.contains(server) ? List.of(pinning, entry.versionCheck()) : List.of(entry.versionCheck());
        Collection<Answer> replies;
        if (readers.size() < 2 || isolation.keepsSnapshot()) {
            readers.forEach(entry::later);
            replies = links.callAll(readers, snapshot, reads);
        } else {
            // Nobody may wait for a lock or a connection while commits wait for them.
            links.callAll(
                    readers.stream().filter(server -> !server.isCatalog()).toList(), entry::steps, Footprint.NO_ROWS);
            replies = links.atOneMoment(readers, snapshot).values();
        }
        if (replies.stream().anyMatch(Answer::stale)) {
            release();
            throw new StalePlan();
        }
    }

    /** Reads at another statement's snapshots. */
    void inherit(Pins pins) {
        inherited = true;
        pin = pins.id();
        taken.addAll(pins.servers());
        pinned.addAll(pins.servers());
    }

    /** Null unless every server has one. */
    @Nullable
    Pins pins(long schemaVersion) {
        return pinned.contains(Server.CATALOG) && (inherited || pinned.containsAll(links.workers()))
                ? new Pins(pin, Set.copyOf(pinned), schemaVersion)
                : null;
    }

    /**
     * The stage is all that the statement reads, and its tasks take their own snapshots.
     *
     * @param wholeTransaction whether each is a transaction by itself
     */
    void leaveTo(Stage stage, boolean wholeTransaction) {
        leftTo = stage;
        alone = wholeTransaction;
    }

    @SuppressWarnings("ReferenceEquality") // A plan may have equal stages.
    boolean isLeftTo(Stage stage) {
        return leftTo == stage;
    }

    /** Whether the stage's tasks need no BEGIN and no COMMIT. */
    boolean runsAlone(Stage stage) {
        return alone && isLeftTo(stage);
    }

    /** The statement's writes will be undone if it is {@link Overtaken}. */
    void allowUndoing() {
        undoable = true;
    }

    boolean isUndoable() {
        return undoable;
    }

    /** Whether the statement's reads on this server need no further snapshot. */
    boolean isTaken(Server server) {
        return taken.contains(server);
    }

    /** Whether a write that takes its own snapshots on these servers must start on all at one moment. */
    boolean needsSignals(Collection<Server> servers) {
        return servers.size() > 1 && !links.characteristics().isolation().keepsSnapshot();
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
        if (!inherited) {
            pinned.forEach(server -> links.tidyLater(server, Op.close(pin)));
        }
        pinned.clear();
    }
}
