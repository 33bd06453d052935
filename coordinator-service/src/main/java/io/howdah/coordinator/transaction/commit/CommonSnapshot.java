package io.howdah.coordinator.transaction.commit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.rpc.Command;
import io.howdah.rpc.Hold;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Settle;
import io.howdah.rpc.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes snapshots on several servers that all show the same commits.
 *
 * <p>It holds each worker's gate, so that no further commit passes. One that has passed already may show elsewhere,
 * and so it holds that one's arbiter too. There the commit is either undecided, and stays so, or needs no other gate,
 * and can be waited for. The catalog has no gate, so its snapshot is taken while every worker still holds.
 */
public final class CommonSnapshot {
    private static final int LEAST_PATIENCE_MILLIS = 250;
    private static final int MOST_PATIENCE_MILLIS = 8_000;

    /** What a hold may last beyond the waits at other gates. */
    private static final int SNAPSHOT_MILLIS = 4_000;

    /** How long commits wait for tasks that run inside a hold. */
    public static final Duration BRIEF_HOLD = Duration.ofMillis(2);

    private static final int BRIEF_PATIENCE_MILLIS = 20;

    private static final Command LET_GO =
            Command.newBuilder().setLetGo(Steps.NOTHING).build();

    private final Messenger messenger;
    private final String transactionId;
    private final Collection<Server> servers;
    private final List<Server> workers;
    private final SortedSet<Server> held = new TreeSet<>();

    /** The arbiters of the commits that the snapshots will not show. They are held until all snapshots are taken. */
    private final SortedSet<Server> keepingBack = new TreeSet<>();

    private int patience = LEAST_PATIENCE_MILLIS;
    private boolean brief;

    public CommonSnapshot(Messenger messenger, String transactionId, Collection<Server> servers) {
        this.messenger = messenger;
        this.transactionId = transactionId;
        this.servers = servers;
        this.workers = servers.stream().filter(server -> !server.isCatalog()).toList();
    }

    /** @param snapshot the steps that take a server's snapshot. Commits wait for them, so they must be quick */
    public SortedMap<Server, Reply> take(Function<Server, List<Step>> snapshot) {
        try {
            while (!holdStill()) {
                // Whatever is slow must not stall the commits on the other workers.
                letGo();
                messenger.call(workers, worker -> settle(List.of(), 0));
                patience = Math.min(patience * 2, MOST_PATIENCE_MILLIS);
            }
            SortedMap<Server, Reply> replies = whileHeld(snapshot);
            if (replies == null) {
                throw new SqlError(SqlState.SERIALIZATION_FAILURE, "a commit overtook this statement's snapshots")
                        .withHint("Run the statement again.");
            }
            return replies;
        } finally {
            letGo();
        }
    }

    /**
     * Has short tasks take the snapshots, by running while the gates are held. They may wait for anything, since a commit
     * soon ends such a hold. Returns null if one did, or if the gates were not to be had at once.
     */
    public @Nullable SortedMap<Server, Reply> tryAround(Function<Server, List<Step>> tasks) {
        brief = true;
        patience = BRIEF_PATIENCE_MILLIS;
        try {
            return holdStill() ? whileHeld(tasks) : null;
        } finally {
            letGo();
        }
    }

    /** Null if a hold has expired. */
    private @Nullable SortedMap<Server, Reply> whileHeld(Function<Server, List<Step>> steps) {
        SortedMap<Server, Reply> replies = new TreeMap<>();
        if (servers.contains(Server.CATALOG)) {
            replies.putAll(messenger.call(
                    List.of(Server.CATALOG),
                    catalog -> Command.newBuilder()
                            .addAllSteps(steps.apply(catalog))
                            .build()));
        }
        replies.putAll(messenger.call(
                workers,
                worker -> (keepingBack.contains(worker) ? Command.newBuilder() : LET_GO.toBuilder())
                        .addAllSteps(steps.apply(worker))
                        .build()));
        held.removeIf(worker -> workers.contains(worker) && !keepingBack.contains(worker));
        List<Reply> ended = new ArrayList<>(replies.values());
        letGo().forEach((arbiter, reply) -> {
            if (keepingBack.contains(arbiter)) {
                ended.add(Steps.checked(reply));
            }
        });
        return ended.stream().anyMatch(Reply::getBusy) ? null : replies;
    }

    /** Returns whether every commit is now either whole on the workers, or cannot be decided. */
    private boolean holdStill() {
        keepingBack.clear();
        held.addAll(workers);
        Map<Server, Reply> holds = messenger.call(workers, this::hold);
        if (holds.values().stream().anyMatch(Reply::getBusy)) {
            return false;
        }
        Map<String, Server> arbiters = new HashMap<>();
        holds.values()
                .forEach(reply -> reply.getArbitersMap().forEach((commit, id) -> arbiters.put(commit, new Server(id))));
        if (arbiters.isEmpty()) {
            return true;
        }
        // An arbiter that is held already is asked again, since its first reply may be older than the commit.
        held.addAll(arbiters.values());
        Map<Server, Reply> verdicts = messenger.attempt(new TreeSet<>(arbiters.values()), this::hold);
        if (verdicts.values().stream().anyMatch(reply -> reply.getBusy() || reply.hasFailure())) {
            return false;
        }
        SortedSet<String> undecided = new TreeSet<>();
        verdicts.forEach((arbiter, reply) -> reply.getUndecidedList().stream()
                .filter(arbiters::containsKey)
                .forEach(commit -> {
                    undecided.add(commit);
                    keepingBack.add(arbiter);
                }));
        List<Server> finishing = holds.entrySet().stream()
                .filter(hold ->
                        !undecided.containsAll(hold.getValue().getArbitersMap().keySet()))
                .map(Map.Entry::getKey)
                .toList();
        return messenger.call(finishing, worker -> settle(undecided, patience)).values().stream()
                .noneMatch(Reply::getBusy);
    }

    private Map<Server, Reply> letGo() {
        List<Server> all = List.copyOf(held);
        held.clear();
        return messenger.attempt(all, worker -> LET_GO);
    }

    private Command hold(Server worker) {
        return Command.newBuilder()
                .setHold(Hold.newBuilder()
                        .setTransactionId(worker.label(transactionId))
                        .setPatienceMillis(patience)
                        .setLimitMillis(brief ? (int) BRIEF_HOLD.toMillis() : SNAPSHOT_MILLIS + 2 * patience))
                .build();
    }

    private static Command settle(Collection<String> except, int patienceMillis) {
        return Command.newBuilder()
                .setSettle(Settle.newBuilder().addAllExcept(except).setPatienceMillis(patienceMillis))
                .build();
    }
}
