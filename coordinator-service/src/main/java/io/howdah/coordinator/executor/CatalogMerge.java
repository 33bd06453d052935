package io.howdah.coordinator.executor;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.plan.Output.MergeKey;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Merges sorted streams by keys that only PostgreSQL can compare. It orders the streams' heads, a batch at a time. */
final class CatalogMerge implements SortedRows {
    private final Transaction transaction;
    private final Tasks tasks;
    private final List<MergeKey> keys;
    /** The rows of each stream that have come and are not yet sent. */
    private final List<Deque<Waiting>> heads = new ArrayList<>();

    private record Waiting(RowBatch row, List<@Nullable String> keys) {}

    CatalogMerge(Transaction transaction, Tasks tasks, List<MergeKey> keys) {
        this.transaction = transaction;
        this.tasks = tasks;
        this.keys = keys;
    }

    @Override
    public @Nullable RowBatch next() {
        refill();
        if (heads.stream().allMatch(Deque::isEmpty)) {
            return null;
        }
        RowWriter merged = new RowWriter();
        for (Row next : ask(heads, "SELECT stream FROM %s ORDER BY %s, stream")) {
            int stream = next.integer(0);
            merged.lines(heads.get(stream).remove().row().bytes(), 1);
            // The stream's next row might come before any of those that are left.
            if (heads.get(stream).isEmpty() && !tasks.each().get(stream).isDone()) {
                break;
            }
        }
        return merged.take();
    }

    @Override
    public int ties(RowBatch rows) {
        Deque<Waiting> stream = new ArrayDeque<>();
        split(rows, stream);
        String query = "SELECT pg_catalog.count(*) FROM (SELECT pg_catalog.rank() OVER w FROM %s"
                + " WINDOW w AS (ORDER BY %s)) ranked WHERE rank = 1";
        return ask(List.of(stream), query).getFirst().integer(0);
    }

    private void refill() {
        if (heads.isEmpty()) {
            for (Optional<RowBatch> first : tasks.fetchAll()) {
                heads.add(new ArrayDeque<>());
                first.ifPresent(batch -> split(batch, heads.getLast()));
            }
        }
        for (int stream = 0; stream < heads.size(); stream++) {
            RowBatch batch =
                    heads.get(stream).isEmpty() ? tasks.each().get(stream).next() : null;
            if (batch != null) {
                split(batch, heads.get(stream));
            }
        }
    }

    private void split(RowBatch batch, Deque<Waiting> head) {
        RowWriter line = new RowWriter();
        for (RowReader row = batch.reader(); row.next(); ) {
            List<@Nullable String> values = new ArrayList<>();
            for (MergeKey key : keys) {
                values.add(row.text(key.column()));
            }
            head.add(new Waiting(line.fields(row, 0, row.fieldCount()).endRow().take(), values));
        }
    }

    /** Runs a query with places for a table of these rows' streams and keys, and for their ORDER BY list. */
    private List<Row> ask(List<Deque<Waiting>> waiting, String query) {
        List<String> streams = new ArrayList<>();
        for (int stream = 0; stream < waiting.size(); stream++) {
            streams.addAll(Collections.nCopies(waiting.get(stream).size(), Integer.toString(stream)));
        }
        List<String> arrays = new ArrayList<>(List.of(Quote.array(streams)));
        StringJoiner columns = new StringJoiner(", ").add("pg_catalog.unnest($1::integer[]) AS stream");
        StringJoiner order = new StringJoiner(", ");
        for (int i = 0; i < keys.size(); i++) {
            int position = i;
            List<@Nullable String> values = new ArrayList<>();
            waiting.forEach(head -> head.forEach(row -> values.add(row.keys().get(position))));
            arrays.add(Quote.array(values));
            columns.add("pg_catalog.unnest($" + arrays.size() + "::text[]) AS k" + i);
            MergeKey key = keys.get(i);
            String collation = key.type().collation().isEmpty()
                    ? ""
                    : " COLLATE " + key.type().collation();
            order.add("k" + i + "::" + key.type().sql() + collation + " " + key.direction());
        }
        return transaction.query(
                Server.CATALOG,
                query.formatted("(SELECT " + columns + ") heads", order),
                arrays.toArray(String[]::new));
    }
}
