package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.Node;
import io.howdah.rpc.Waits;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Ends cycles of lock waits that no one server can see.
 *
 * <p>The servers are read at different moments, so only waits that were seen twice count. Every coordinator picks the
 * same victims, and cancels those that are its own.
 */
@Component
final class DeadlockDetector {
    private static final Duration SUSPECT_AFTER = Duration.ofMillis(300);

    /** After a look that finds nobody waiting. Most slow statements only work, and each look costs every server. */
    private static final int TURNS_OF_REST = 2;

    private final Transactions transactions;
    private final Cluster cluster;
    private final Node catalog;
    private final Counter victims;
    private WaitGraph previous = new WaitGraph(Set.of());
    private int turnsToRest;

    DeadlockDetector(Transactions transactions, Cluster cluster, Node catalog, MeterRegistry registry) {
        this.transactions = transactions;
        this.cluster = cluster;
        this.catalog = catalog;
        this.victims = registry.counter("howdah.deadlocks");
    }

    @Scheduled(fixedDelay = 200)
    void detect() {
        if (turnsToRest > 0) {
            turnsToRest--;
            return;
        }
        // By the time the graph is read, a transaction may be serving its next request.
        Map<String, Cancellation> waiting = transactions.open().stream()
                .filter(transaction -> transaction.hasRunFor(SUSPECT_AFTER))
                .collect(Collectors.toMap(Transaction::id, Transaction::cancellation));
        WaitGraph current = waiting.isEmpty() ? new WaitGraph(Set.of()) : read();
        if (!waiting.isEmpty() && current.edges().isEmpty()) {
            turnsToRest = TURNS_OF_REST;
        }
        waiting.keySet().retainAll(current.alsoIn(previous).victims());
        previous = current;
        for (Cancellation victim : waiting.values()) {
            if (!victim.isCancelled()) {
                victims.increment();
            }
            victim.cancel(new SqlError(SqlState.DEADLOCK_DETECTED, "deadlock detected")
                    .withDetail("Transactions on several servers were waiting for each other's locks."));
        }
    }

    private WaitGraph read() {
        List<Worker> workers = cluster.workers();
        List<Waits> replies = Parallel.map(
                workers,
                worker -> orNone(() -> cluster.call(
                        worker,
                        stub -> stub.withDeadlineAfter(1, TimeUnit.SECONDS).listWaits(Steps.NOTHING))),
                () -> {});
        Map<Server, Waits> waits = new HashMap<>();
        for (int i = 0; i < workers.size(); i++) {
            waits.put(workers.get(i).server(), replies.get(i));
        }
        waits.put(Server.CATALOG, orNone(catalog::waits));
        return WaitGraph.join(waits);
    }

    /** A server that is down holds no lock that anyone waits for. */
    private static Waits orNone(Supplier<Waits> read) {
        try {
            return read.get();
        } catch (SqlError e) {
            return Waits.getDefaultInstance();
        }
    }
}
