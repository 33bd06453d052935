package io.howdah.coordinator.execution.merge;

import io.howdah.coordinator.execution.stage.Tasks;
import io.howdah.model.Bytes;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import io.howdah.planner.plan.Output.MergeKey;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Merges sorted streams with a heap, while they are still arriving. */
public final class HeapMerge implements SortedRows {
    private final Tasks tasks;
    private final List<Order> orders;
    private final PriorityQueue<Head> heap = new PriorityQueue<>(this::compare);
    private final RowWriter merged = new RowWriter();
    private boolean started;
    /** The stream whose batch ran out. Nothing more can be sent until its next one is here. */
    private @Nullable Head starved;

    private record Order(int column, Function<Bytes, TextOrder.Key> key, boolean descending, boolean nullsFirst) {}

    /** For keys that it {@link #canCompare}. */
    HeapMerge(Tasks tasks, List<MergeKey> keys) {
        this.tasks = tasks;
        this.orders = keys.stream().map(HeapMerge::order).toList();
    }

    public static boolean canCompare(List<MergeKey> keys) {
        return keys.stream()
                .allMatch(key ->
                        TextOrder.of(key.type()).isPresent() && !key.direction().startsWith("USING"));
    }

    private static Order order(MergeKey key) {
        String direction = key.direction();
        boolean descending = direction.startsWith("DESC");
        return new Order(
                key.column(),
                TextOrder.of(key.type()).orElseThrow(),
                descending,
                direction.contains("NULLS") ? direction.endsWith("FIRST") : descending);
    }

    @Override
    public @Nullable RowBatch next() {
        if (!started) {
            started = true;
            List<Optional<RowBatch>> first = tasks.fetchAll();
            for (int i = 0; i < first.size(); i++) {
                new Head(i).start(first.get(i).orElse(null));
            }
        }
        if (starved != null) {
            starved.start(tasks.each().get(starved.stream).next());
            starved = null;
        }
        while (!merged.isFull() && starved == null && !heap.isEmpty()) {
            Head head = heap.remove();
            merged.fields(head.row, 0, head.row.fieldCount()).endRow();
            if (!head.advance() && !tasks.each().get(head.stream).isDone()) {
                starved = head;
            }
        }
        return merged.rows() == 0 ? null : merged.take();
    }

    @Override
    public int ties(RowBatch rows) {
        RowReader row = rows.reader();
        TextOrder.@Nullable Key[] first = new TextOrder.Key[orders.size()];
        TextOrder.@Nullable Key[] other = new TextOrder.Key[orders.size()];
        int ties = 0;
        for (; row.next(); ties++) {
            readKeys(row, ties == 0 ? first : other);
            if (ties > 0 && compareKeys(first, other) != 0) {
                break;
            }
        }
        return ties;
    }

    private void readKeys(RowReader row, TextOrder.@Nullable Key[] keys) {
        for (int i = 0; i < keys.length; i++) {
            Order order = orders.get(i);
            keys[i] = row.isNull(order.column()) ? null : order.key().apply(row.value(order.column()));
        }
    }

    private int compare(Head first, Head second) {
        int result = compareKeys(first.keys, second.keys);
        return result != 0 ? result : Integer.compare(first.stream, second.stream);
    }

    private int compareKeys(TextOrder.@Nullable Key[] first, TextOrder.@Nullable Key[] second) {
        for (int i = 0; i < orders.size(); i++) {
            Order order = orders.get(i);
            TextOrder.Key a = first[i];
            TextOrder.Key b = second[i];
            int result;
            if (a == null || b == null) {
                result = order.nullsFirst()
                        ? Boolean.compare(b == null, a == null)
                        : Boolean.compare(a == null, b == null);
            } else {
                result = order.descending() ? b.compareTo(a) : a.compareTo(b);
            }
            if (result != 0) {
                return result;
            }
        }
        return 0;
    }

    private final class Head {
        private final int stream;
        private final TextOrder.@Nullable Key[] keys = new TextOrder.Key[orders.size()];
        private RowReader row = RowBatch.EMPTY.reader();

        Head(int stream) {
            this.stream = stream;
        }

        void start(@Nullable RowBatch batch) {
            if (batch != null) {
                row = batch.reader();
                advance();
            }
        }

        /** Puts the batch's next row on the heap, if it has one. */
        boolean advance() {
            if (!row.next()) {
                return false;
            }
            readKeys(row, keys);
            return heap.add(this);
        }
    }
}
