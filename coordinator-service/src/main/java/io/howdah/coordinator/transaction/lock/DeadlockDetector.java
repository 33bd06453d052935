package io.howdah.coordinator.transaction.lock;

import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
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

    private final Counter victims;
    private WaitGraph previous = new WaitGraph(Set.of());
    private int turnsToRest;

    DeadlockDetector(Transactions transactions, Cluster cluster, MeterRegistry registry) {
        this.transactions = transactions;
        this.cluster = cluster;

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
                .filter(transaction -> transaction.participants().hasRunFor(SUSPECT_AFTER))
                .map(Transaction::links)
                .collect(Collectors.toMap(Links::id, Links::cancellation));
        WaitGraph current = waiting.isEmpty() ? new WaitGraph(Set.of()) : WaitGraph.join(cluster.waits());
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
}
