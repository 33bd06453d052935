package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.planner.plan.Stage;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;

/** Counts what one run of a plan does. Any thread may add to it. */
public final class RunTotals {
    private final Set<Integer> workers = new HashSet<>();
    private final IdentityHashMap<Stage, StageTotals> stages = new IdentityHashMap<>();
    private int tasks;
    private long rowsToCoordinator;
    private long rowsShuffled;
    private int segments;
    private long rowsFromSegments;
    private QueryStats.Merge merge = QueryStats.Merge.NONE;

    /** What one stage did: the rows and bytes that it gave, and how long it took. */
    public record StageTotals(int tasks, long rows, long bytes, long nanos) {}

    public synchronized void ran(Stage stage, Collection<Server> servers, int taskCount) {
        servers.stream().filter(server -> !server.isCatalog()).forEach(server -> workers.add(server.id()));
        // Locks and checks are not the plan's own work.
        boolean counts = stage.role() != Stage.Role.LOCK && stage.role() != Stage.Role.RECHECK;
        tasks += counts && !servers.contains(Server.CATALOG) ? taskCount : 0;
        add(stage, new StageTotals(taskCount, 0, 0, 0));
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

    public synchronized void toCoordinator(long rows) {
        rowsToCoordinator += rows;
    }

    public synchronized void shuffled(long rows) {
        rowsShuffled += rows;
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
