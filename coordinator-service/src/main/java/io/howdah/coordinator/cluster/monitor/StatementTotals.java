package io.howdah.coordinator.cluster.monitor;

import java.util.SortedMap;
import java.util.TreeMap;

/**
 * All the statements of some coordinators, since each started.
 *
 * @param epoch tells these runs of these coordinators from any others
 * @param latency how many calls took at most so many nanoseconds
 */
public record StatementTotals(long epoch, long calls, long errors, double totalMs, SortedMap<Long, Long> latency) {
    /** Only the bounds that both have are kept, since a count is wrong if it lacks a part. */
    public StatementTotals plus(StatementTotals other) {
        SortedMap<Long, Long> both = new TreeMap<>();
        latency.forEach((bound, count) -> {
            Long more = other.latency.get(bound);
            if (more != null) {
                both.put(bound, count + more);
            }
        });
        return new StatementTotals(
                epoch + other.epoch, calls + other.calls, errors + other.errors, totalMs + other.totalMs, both);
    }
}
