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
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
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

    /** The orphans that each worker listed when it was last asked. */
    private final Map<Server, List<String>> orphans = new ConcurrentHashMap<>();

    private final Counter committed;
    private final Counter rolledBack;
    private volatile List<Row> staleRecords = List.of();
    private List<Row> lastRecords = List.of();

    Recovery(Cluster cluster, Node catalog, CommitGate gate, MeterRegistry registry) {
        this.cluster = cluster;
        this.catalog = catalog;
        this.gate = gate;
        committed = registry.counter("howdah.transactions.recovered", "outcome", "committed");
        rolledBack = registry.counter("howdah.transactions.recovered", "outcome", "rolled_back");
        Gauge.builder("howdah.transactions.in.doubt", this::inDoubt).register(registry);
    }

    /** Those that are prepared and have no owner, or are decided and may be unfinished on a worker that is down. */
    private long inDoubt() {
        return Stream.concat(
                        orphans.values().stream().flatMap(List::stream).map(PreparedTransactions::withoutLane),
                        staleRecords.stream().map(record -> record.text(0)))
                .distinct()
                .count();
    }

    @Scheduled(fixedDelay = 500)
    void finishOrphans() {
        attempt(() -> {
            List<Worker> workers = cluster.refresh();
            orphans.keySet().retainAll(workers.stream().map(Worker::server).toList());
            for (Worker worker : workers) {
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
        List<String> gids =
                cluster.call(worker, stub -> stub.listOrphans(Steps.NOTHING)).getGidsList();
        orphans.put(worker.server(), gids);
        for (String gid : gids) {
            attempt(() -> {
                String record = PreparedTransactions.withoutLane(gid);
                cluster.administer(Server.CATALOG, END_STALLED_COMMIT, record);
                boolean commit = wasCommitted(record);
                gate.finish(worker.server(), gid, commit);
                (commit ? committed : rolledBack).increment();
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
            staleRecords = records.stream().filter(lastRecords::contains).toList();
            staleRecords.forEach(record -> attempt(() -> retire(record)));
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
