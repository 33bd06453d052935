package io.howdah.coordinator.cluster.monitor;

import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.ServerNotice;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a session is doing now. The parts that run a statement note it here, for {@link StatementMonitor}. */
public final class Activity {
    private volatile String queryId = "";
    private StatementKind kind = StatementKind.OTHER;
    private Supplier<QueryStats> stats = () -> QueryStats.NONE;
    private long startedAt;
    private volatile Consumer<ServerNotice> listener = notice -> {};

    /** The id of the request that is being served; empty for Howdah's own work. */
    public String queryId() {
        return queryId;
    }

    public void serve(String queryId) {
        this.queryId = queryId;
    }

    /** Any thread may call the listener. */
    public void sendNoticesTo(Consumer<ServerNotice> listener) {
        this.listener = listener;
    }

    public void notice(ServerNotice notice) {
        listener.accept(notice);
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
