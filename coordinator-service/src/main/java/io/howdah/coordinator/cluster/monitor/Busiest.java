package io.howdah.coordinator.cluster.monitor;

import com.google.common.math.Quantiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Sums what calls cost for each subject, in bounded memory. When it is full, it keeps the half that has lately taken the
 * most time. A cache would go by how often each comes, and so forget a slow statement that is rare.
 *
 * @param <K> what tells subjects apart
 * @param <S> what is shown of one, which is worked out only for its first call
 */
final class Busiest<K, S> {
    /** What is left of the past at each eviction, so that a subject that has gone quiet makes room in the end. */
    private static final double FADING = 0.95;

    private static final StatementKind[] KINDS = StatementKind.values();

    private final int capacity;
    private final Map<K, Sums<S>> subjects = new ConcurrentHashMap<>();

    /** @param kind null for more work of a call that is already counted */
    record Cost(@Nullable StatementKind kind, boolean failed, long nanos, long rows, long bytesMoved) {}

    Busiest(int capacity) {
        this.capacity = capacity;
    }

    void add(K key, Supplier<S> subject, Cost cost) {
        Sums<S> sums = subjects.get(key);
        if (sums == null) {
            admit(key, subject.get(), cost);
        } else {
            sums.add(cost);
        }
    }

    <T> List<T> list(Predicate<K> wanted, BiFunction<S, Usage, T> item) {
        return subjects.entrySet().stream()
                .filter(entry -> wanted.test(entry.getKey()))
                .map(entry ->
                        item.apply(entry.getValue().subject, entry.getValue().usage()))
                .toList();
    }

    void clear() {
        subjects.clear();
    }

    private synchronized void admit(K key, S subject, Cost cost) {
        Sums<S> known = subjects.get(key);
        Sums<S> sums = known == null ? new Sums<>(subject) : known;
        sums.add(cost);
        if (known == null) {
            if (subjects.size() >= capacity) {
                evict();
            }
            subjects.put(key, sums);
        }
    }

    private void evict() {
        double[] weights = subjects.values().stream().mapToDouble(Sums::fade).toArray();
        if (weights.length > 0) {
            double median = Quantiles.median().computeInPlace(weights);
            subjects.values().removeIf(sums -> sums.lastWeight <= median);
        }
    }

    private static final class Sums<S> {
        private final S subject;
        private final long sinceMillis = System.currentTimeMillis();
        private final long[] calls = new long[KINDS.length];
        private long errors;
        private long nanos;
        private long mostNanos;
        private long rows;
        private long bytesMoved;
        private double weight;

        /** As the eviction saw it, so that calls meanwhile cannot leave that with nothing to evict. */
        private double lastWeight;

        Sums(S subject) {
            this.subject = subject;
        }

        @SuppressWarnings("EnumOrdinal") // A map of counts would double what a new key costs.
        synchronized void add(Cost cost) {
            if (cost.kind() != null) {
                calls[cost.kind().ordinal()]++;
            }
            errors += cost.failed() ? 1 : 0;
            nanos += cost.nanos();
            mostNanos = Math.max(mostNanos, cost.nanos());
            rows += cost.rows();
            bytesMoved += cost.bytesMoved();
            weight += (double) cost.nanos();
        }

        synchronized double fade() {
            weight *= FADING;
            lastWeight = weight;
            return weight;
        }

        synchronized Usage usage() {
            Map<String, Long> plans = new TreeMap<>();
            for (int i = 0; i < calls.length; i++) {
                if (calls[i] > 0) {
                    plans.put(StatementMonitor.label(KINDS[i]), calls[i]);
                }
            }
            return Usage.of(
                    LongStream.of(calls).sum(),
                    errors,
                    nanos / 1e6,
                    mostNanos / 1e6,
                    rows,
                    bytesMoved,
                    plans,
                    Instant.ofEpochMilli(sinceMillis));
        }
    }
}
