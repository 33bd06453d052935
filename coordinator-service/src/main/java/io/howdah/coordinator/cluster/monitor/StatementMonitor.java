package io.howdah.coordinator.cluster.monitor;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Masking;
import io.howdah.sql.statement.Passwords;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.CountAtBucket;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Counts and times every statement, and logs those that are slow or meet a fault. */
@Component
public final class StatementMonitor {
    private static final Logger LOG = LoggerFactory.getLogger("howdah.statements");

    private final Map<StatementKind, Meters> meters = new EnumMap<>(StatementKind.class);
    private final Counter toCoordinator;
    private final Counter shuffled;
    private final Counter fromSegments;
    private final UsageLedger ledger;
    private final long slowNanos;
    private final long epoch = new SecureRandom().nextLong();

    private record Meters(Timer duration, Map<Outcome, Counter> outcomes) {}

    StatementMonitor(MeterRegistry registry, UsageLedger ledger, @Value("${howdah.slow-query}") Duration slow) {
        this.ledger = ledger;
        slowNanos = slow.toNanos();
        for (StatementKind kind : StatementKind.values()) {
            Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);
            for (Outcome outcome : Outcome.values()) {
                outcomes.put(
                        outcome, registry.counter("howdah.statements", "kind", label(kind), "outcome", label(outcome)));
            }
            meters.put(kind, new Meters(registry.timer("howdah.statement.duration", "kind", label(kind)), outcomes));
        }
        toCoordinator = registry.counter("howdah.rows.moved", "path", "to_coordinator");
        shuffled = registry.counter("howdah.rows.moved", "path", "shuffled");
        fromSegments = registry.counter("howdah.rows.moved", "path", "from_segments");
    }

    /** Runs one statement, to its last row and its commit. */
    public <T> T watch(
            Activity activity, String sql, CountedAs counted, Supplier<T> statement, ToLongFunction<T> rowCount) {
        activity.startStatement(sql);
        T result;
        try {
            result = statement.get();
            activity.awaitSignals();
        } catch (SqlError e) {
            record(activity, sql, counted, Outcome.of(e), 0, e);
            throw e;
        } catch (RuntimeException e) {
            // A bad line in a load, or a client that left. What is Howdah's fault is logged where it is answered.
            record(activity, sql, counted, Outcome.ERROR, 0, null);
            throw e;
        }
        record(activity, sql, counted, Outcome.OK, rowCount.applyAsLong(result), null);
        return result;
    }

    public StatementTotals totals() {
        return meters.values().stream()
                .map(StatementMonitor::totals)
                .reduce(StatementTotals::plus)
                .map(sum -> new StatementTotals(epoch, sum.calls(), sum.errors(), sum.totalMs(), sum.latency()))
                .orElseThrow();
    }

    private static StatementTotals totals(Meters ofKind) {
        double errors = ofKind.outcomes().entrySet().stream()
                .filter(outcome -> outcome.getKey() != Outcome.OK)
                .mapToDouble(outcome -> outcome.getValue().count())
                .sum();
        HistogramSnapshot times = ofKind.duration().takeSnapshot();
        SortedMap<Long, Long> latency = new TreeMap<>();
        for (CountAtBucket bucket : times.histogramCounts()) {
            latency.put((long) bucket.bucket(), (long) bucket.count());
        }
        return new StatementTotals(0, times.count(), (long) errors, times.total(TimeUnit.MILLISECONDS), latency);
    }

    private void record(
            Activity activity, String sql, CountedAs counted, Outcome outcome, long rows, @Nullable SqlError error) {
        long nanos = activity.endStatement();
        QueryStats stats = activity.stats();
        Meters ofKind = requireNonNull(meters.get(activity.kind()));
        ofKind.duration().record(nanos, TimeUnit.NANOSECONDS);
        requireNonNull(ofKind.outcomes().get(outcome)).increment();
        toCoordinator.increment((double) stats.rowsToCoordinator());
        shuffled.increment((double) stats.rowsShuffled());
        fromSegments.increment((double) stats.rowsFromSegments());
        Activity.Client client = activity.client();
        // What was rejected may be any text, such as a password that was pasted in the wrong place.
        boolean rejected = outcome == Outcome.ERROR && activity.kind() == StatementKind.OTHER && !counted.resumes();
        if (client != null && !rejected && counted.statement().size() > 0) {
            ledger.add(
                    client,
                    counted.statement(),
                    activity.key(),
                    new Busiest.Cost(
                            counted.resumes() ? null : activity.kind(),
                            outcome != Outcome.OK,
                            nanos,
                            rows,
                            activity.bytesMoved()));
        }

        Level level = outcome == Outcome.FAULT ? Level.WARN : nanos >= slowNanos ? Level.INFO : Level.DEBUG;
        if (!LOG.isEnabledForLevel(level)) {
            return;
        }
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        LoggingEventBuilder entry = LOG.atLevel(level)
                .addKeyValue("durationMs", millis)
                .addKeyValue("kind", label(activity.kind()))
                .addKeyValue("outcome", label(outcome))
                .addKeyValue("workers", stats.workers())
                .addKeyValue("rowsToCoordinator", stats.rowsToCoordinator())
                .addKeyValue("rowsShuffled", stats.rowsShuffled());
        String ending = label(outcome);
        if (error != null) {
            String node = error.fields().node();
            entry = entry.addKeyValue("sqlState", error.sqlState()).addKeyValue("node", node);
            ending += " " + error.sqlState() + (node.isEmpty() ? "" : " on " + node);
        }
        entry.log("{} ms, {}, {}: {}", millis, label(activity.kind()), ending, Masking.mask(Passwords.hidden(sql)));
    }

    static String label(Enum<?> value) {
        return Ascii.toLowerCase(value.name());
    }
}
