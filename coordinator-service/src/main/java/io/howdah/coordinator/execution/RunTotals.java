package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.stage.Rehearsals;
import io.howdah.coordinator.execution.write.TriggerQueue;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.planner.plan.Stage;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts what one run of a plan does. Any thread may add to it. */
public final class RunTotals {
    /** That of the statement whose stepped call this run is a part of. */
    private final @Nullable RunTotals caller;

    private final Set<Integer> workers = new HashSet<>();

    private final IdentityHashMap<Stage, StageTotals> stages = new IdentityHashMap<>();
    private @Nullable TriggerQueue triggers;
    private @Nullable Rehearsals rehearsals;
    private int tasks;
    private long steppedCalls;
    private boolean calledVolatile;
    private long rowsToCoordinator;
    private long rowsShuffled;
    private int segments;
    private long rowsFromSegments;
    private QueryStats.Merge merge = QueryStats.Merge.NONE;

    /** What one stage did: the rows and bytes that it gave, and how long it took. */
    public record StageTotals(int tasks, long rows, long bytes, long nanos) {}

    public RunTotals() {
        this(null);
    }

    RunTotals(@Nullable RunTotals caller) {
        this.caller = caller;
    }

    public synchronized void ran(Stage stage, Collection<Server> servers, int taskCount) {
        // Locks and checks are not the plan's own work.
        boolean counts = stage.role() != Stage.Role.LOCK && stage.role() != Stage.Role.RECHECK;
        used(servers, counts && !servers.contains(Server.CATALOG) ? taskCount : 0);

        add(stage, new StageTotals(taskCount, 0, 0, 0));
    }

    /** Asks for the servers' real plans. */
    public synchronized void rehearse(Rehearsals into) {
        rehearsals = into;
    }

    public synchronized @Nullable Rehearsals rehearsals() {
        return rehearsals;
    }

    public synchronized void fires(TriggerQueue queue) {
        triggers = queue;
    }

    /** For a plan with stepped writes. */
    public synchronized TriggerQueue triggers() {
        return Objects.requireNonNull(triggers);
    }

    synchronized boolean hasEvents() {
        return triggers != null && triggers.hasEvents();
    }

    private synchronized void used(Collection<Server> servers, int taskCount) {
        servers.stream().filter(server -> !server.isCatalog()).forEach(server -> workers.add(server.id()));
        tasks += taskCount;
        if (caller != null) {
            caller.used(servers, taskCount);
        }
    }

    public synchronized void add(Stage stage, StageTotals more) {
        stages.merge(
                stage,
                more,
                (a, b) -> new StageTotals(a.tasks + b.tasks, a.rows + b.rows, a.bytes + b.bytes, a.nanos + b.nanos));
    }

    public void sent(Stage stage, Answer totals) {
        add(stage, new StageTotals(0, totals.affected(), totals.shippedBytes(), 0));
    }

    /** Notes a call of a volatile function that the coordinator has made. */
    public synchronized void called(boolean stepped) {
        calledVolatile = true;
        steppedCalls += stepped ? 1 : 0;
    }

    synchronized boolean hasCalledVolatile() {
        return calledVolatile;
    }

    /** Whether PostgreSQL could have made a stepped call after it had written a row. */
    synchronized boolean mayHaveCalledBetweenRows() {
        long written = stages.entrySet().stream()
                .filter(ran -> ran.getKey().target() != null && ran.getKey().role() != Stage.Role.LOCK)
                .mapToLong(ran -> ran.getValue().rows())
                .sum();
        return steppedCalls > 0 && written > 0 && (written > 1 || steppedCalls > 1);
    }

    public synchronized void toCoordinator(long rows) {
        rowsToCoordinator += rows;
        if (caller != null) {
            caller.toCoordinator(rows);
        }
    }

    public synchronized void shuffled(long rows) {
        rowsShuffled += rows;
        if (caller != null) {
            caller.shuffled(rows);
        }
    }

    public synchronized void readSegments(int count) {
        segments = count;
    }

    public synchronized void fromSegments(long rows) {
        rowsFromSegments += rows;
    }

    public synchronized void merged(QueryStats.Merge how) {
        merge = how;
    }

    public synchronized Optional<StageTotals> of(Stage stage) {
        return Optional.ofNullable(stages.get(stage));
    }

    public synchronized QueryStats stats() {
        return new QueryStats(
                workers.size(), tasks, rowsToCoordinator, rowsShuffled, merge, segments, rowsFromSegments);
    }
}
