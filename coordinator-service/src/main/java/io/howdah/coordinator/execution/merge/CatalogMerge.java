package io.howdah.coordinator.execution.merge;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.stage.Tasks;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Bytes;
import io.howdah.model.BytesWriter;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import io.howdah.planner.plan.Output.MergeKey;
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
    private static final byte[] NULL = {'N', 'U', 'L', 'L'};
    private static final int MOST_BYTES = 16 * RowWriter.BATCH_BYTES;

    private final Links links;
    private final Tasks tasks;
    private final List<MergeKey> keys;
    /** The rows of each stream that have come and are not yet sent. */
    private final List<Deque<Waiting>> heads = new ArrayList<>();

    /** Where a row is in its batch. */
    private record Waiting(Bytes batch, int from, int to) {
        RowBatch row() {
            return new RowBatch(batch.slice(from, to), 1);
        }
    }

    CatalogMerge(Links links, Tasks tasks, List<MergeKey> keys) {
        this.links = links;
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
            merged.lines(heads.get(stream).remove().row());
            // The stream's next row might come before any of those that are left.
            if (merged.size() > MOST_BYTES
                    || (heads.get(stream).isEmpty() && !tasks.each().get(stream).isDone())) {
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

    private static void split(RowBatch batch, Deque<Waiting> head) {
        for (RowReader row = batch.reader(); row.next(); ) {
            head.add(new Waiting(batch.bytes(), row.start(0), row.end(row.fieldCount() - 1) + 1));
        }
    }

    /** Runs a query with places for a table of these rows' streams and keys, and for their ORDER BY list. */
    private List<Row> ask(List<Deque<Waiting>> waiting, String query) {
        List<String> streams = new ArrayList<>();
        for (int stream = 0; stream < waiting.size(); stream++) {
            streams.addAll(Collections.nCopies(waiting.get(stream).size(), Integer.toString(stream)));
        }
        List<Bytes> arrays = new ArrayList<>();
        StringJoiner columns = new StringJoiner(", ").add("pg_catalog.unnest($1::integer[]) AS stream");
        StringJoiner order = new StringJoiner(", ");
        for (int i = 0; i < keys.size(); i++) {
            MergeKey key = keys.get(i);
            arrays.add(array(waiting, key.column()));
            columns.add("pg_catalog.unnest(pg_catalog.convert_from($" + (i + 2) + ", 'UTF8')::text[]) AS k" + i);
            String collation = key.type().collation().isEmpty()
                    ? ""
                    : " COLLATE " + key.type().collation();
            order.add("k" + i + "::" + key.type().sql() + collation + " " + key.direction());
        }
        TaskSql sql = TaskSql.of(
                        query.formatted("(SELECT " + columns + ") heads", order), List.of(Quote.array(streams)))
                .and(arrays);
        return links.call(Server.CATALOG, List.of(Op.query(sql))).rows();
    }

    /** One column of the rows as an array's text. It is no string, since keys can be too large for the heap. */
    private static Bytes array(List<Deque<Waiting>> waiting, int column) {
        BytesWriter array = new BytesWriter();
        array.write('{');
        for (Deque<Waiting> head : waiting) {
            for (Waiting each : head) {
                if (array.size() > 1) {
                    array.write(',');
                }
                RowReader row = each.row().reader();
                row.next();
                if (row.isNull(column)) {
                    array.write(NULL, 0, NULL.length);
                } else {
                    quote(row.value(column), array);
                }
            }
        }
        array.write('}');
        return array.take();
    }

    private static void quote(Bytes value, BytesWriter array) {
        array.write('"');
        for (int at = 0; at < value.length(); at++) {
            byte b = value.at(at);
            if (b == '"' || b == '\\') {
                array.write('\\');
            }
            array.write(b);
        }
        array.write('"');
    }
}
