package io.howdah.coordinator.cluster.monitor;

import io.howdah.coordinator.result.QueryStats;
import java.util.function.Supplier;

/** What a session is doing now. The parts that run a statement note it here, for {@link StatementMonitor}. */
public final class Activity {
    private volatile String queryId = "";
    private StatementKind kind = StatementKind.OTHER;
    private Supplier<QueryStats> stats = () -> QueryStats.NONE;
    private long startedAt;

    /** The id of the request that is being served; empty for Howdah's own work. */
    public String queryId() {
        return queryId;
    }

    public void serve(String queryId) {
        this.queryId = queryId;
    }

    public void startStatement() {
        kind = StatementKind.OTHER;
        stats = () -> QueryStats.NONE;
        startedAt = System.nanoTime();
    }

    /** A statement that runs several plans is known by its last. */
    public void runs(StatementKind kind, Supplier<QueryStats> stats) {
        this.kind = kind;
        this.stats = stats;
    }

    StatementKind kind() {
        return kind;
    }

    QueryStats stats() {
        return stats.get();
    }

    long elapsedNanos() {
        return System.nanoTime() - startedAt;
    }
}
