package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.Backend;
import io.howdah.node.Node;
import io.howdah.node.PostgresErrors;
import io.howdah.node.PreparedTransactions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Finishes the two-phase commits that any coordinator left part-way. */
@Component
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /**
     * A coordinator that hangs, or whose host is gone, leaves its catalog transaction open and so its commit undecided.
     * Ending that connection decides it.
     */
    private static final String END_STALLED_COMMIT = """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE application_name = $1 AND state = 'idle in transaction' AND state_change < now() - interval '3 s'
            """;

    private final Cluster cluster;
    private final Node catalog;
    private final CommitGate gate;
    /** A worker that hangs must not hold up the others' recovery. */
    private final Set<Server> underWay = ConcurrentHashMap.newKeySet();

    private List<Row> lastRecords = List.of();

    Recovery(Cluster cluster, Node catalog, CommitGate gate) {
        this.cluster = cluster;
        this.catalog = catalog;
        this.gate = gate;
    }

    @Scheduled(fixedDelay = 500)
    void finishOrphans() {
        attempt(() -> {
            for (Worker worker : cluster.refresh()) {
                if (underWay.add(worker.server())) {
                    Thread.startVirtualThread(() -> {
                        try {
                            attempt(() -> finishOrphans(worker));
                        } finally {
                            underWay.remove(worker.server());
                        }
                    });
                }
            }
        });
    }

    private void finishOrphans(Worker worker) {
        for (String gid :
                cluster.call(worker, stub -> stub.listOrphans(Steps.NOTHING)).getGidsList()) {
            attempt(() -> {
                String record = PreparedTransactions.withoutLane(gid);
                cluster.administer(Server.CATALOG, END_STALLED_COMMIT, record);
                boolean commit = wasCommitted(record);
                gate.finish(worker.server(), gid, commit);
                LOG.info("{} {} on {}", commit ? "Committed" : "Rolled back", gid, worker.name());
            });
        }
    }

    /** Inserting the same record waits for a catalog transaction that is still open, and fails if that takes long. */
    private boolean wasCommitted(String gid) {
        try (Backend backend = catalog.system().borrow()) {
            return Steps.rows(backend.execute(
                            "BEGIN ISOLATION LEVEL READ COMMITTED",
                            "SET LOCAL lock_timeout = '200ms'",
                            "INSERT INTO howdah.commit_record VALUES (" + Quote.literal(gid)
                                    + ", '{}') ON CONFLICT DO NOTHING RETURNING gid",
                            "ROLLBACK"))
                    .isEmpty();
        }
    }

    /** A record that is seen twice has outlasted its commit. */
    @Scheduled(fixedDelay = 1000)
    void retireRecords() {
        attempt(() -> {
            List<Row> records = cluster.administer(Server.CATALOG, "SELECT gid, workers FROM howdah.commit_record");
            records.stream().filter(lastRecords::contains).forEach(record -> attempt(() -> retire(record)));
            lastRecords = records;
        });
    }

    private void retire(Row record) {
        record.list(1).forEach(worker -> gate.finish(new Server(Integer.parseInt(worker)), record.text(0), true));
        gate.forget(record.text(0));
    }

    private static void attempt(Runnable work) {
        try {
            work.run();
        } catch (SqlError e) {
            boolean passing = PostgresErrors.isConnectionLoss(e) || e.is(SqlState.LOCK_NOT_AVAILABLE);
            LOG.atLevel(passing ? Level.DEBUG : Level.WARN).log("Recovery will try again: {}", e.getMessage());
        }
    }
}
