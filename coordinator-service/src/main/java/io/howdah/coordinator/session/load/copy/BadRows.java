package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.ErrorFields;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.statement.CopyFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * ON_ERROR ignore. The catalog says which values are not valid, before rows go to their workers. So rows are skipped in
 * the file's order, and REJECT_LIMIT counts them all.
 */
final class BadRows {
    private static final String INVALID = """
            SELECT place - 1 FROM pg_catalog.unnest($1::pg_catalog.text[]) WITH ORDINALITY given (value, place)
            WHERE NOT coalesce(pg_catalog.pg_input_is_valid(value, $2), $3)
            """;
    private static final String REASON = " due to data type incompatibility";

    private final Links links;
    private final CopyTarget target;
    private final List<CopyColumn> columns;
    private final TextFields fields;
    private final CopyFormat.Skipping skipping;
    private final Set<CopyColumn> refusingNull = new HashSet<>();
    private long skipped;

    private record Value(
            int row, CopyColumn column, @Nullable String text) {}

    BadRows(Links links, CopyTarget target, CopyFormat format, CopyFormat.Skipping skipping) {
        this.links = links;
        this.target = target;
        this.columns = target.named();
        this.fields = new TextFields(format, CopyTarget.names(columns), columns.size() + 1);
        this.skipping = skipping;
        for (CopyColumn column : columns) {
            // Only inside an array does the function take a NULL.
            String sql = "SELECT pg_catalog.pg_input_is_valid('{NULL}', $1)";
            if (column.domain()
                    && !links.query(Server.CATALOG, sql, column.storedType() + "[]")
                            .getFirst()
                            .flag(0)) {
                refusingNull.add(column);
            }
        }
    }

    /**
     * @param written the rows as the client has sent them. A default that is not valid is an error, and no reason to skip
     * @param rows the same, with their defaults
     * @param stop gets the error if the limit is passed. The rows from there on are left out too
     */
    LoadBatch without(LoadBatch written, LoadBatch rows, Consumer<LineError> stop) {
        Map<Integer, Value> bad = firstBadValues(written);
        if (bad.isEmpty()) {
            return rows;
        }
        LoadBatch kept = new LoadBatch(null);
        for (int row = 0; row < rows.count(); row++) {
            Value value = bad.get(row);
            if (value == null) {
                kept.addRow(rows, row);
                continue;
            }
            String shown = value.text == null ? "null input" : CopyTarget.shown(value.text);
            if (skipping.verbosity().equals("verbose")) {
                notice(
                        "skipping row%s at line %d for column \"%s\": %s"
                                .formatted(REASON, rows.line(row), value.column.name(), shown),
                        "COPY " + target.label());
            }
            if (++skipped > skipping.limit()) {
                stop.accept(target.at(
                        rows.line(row),
                        ", column " + value.column.name() + ": " + shown,
                        new SqlError(
                                "22P02", "skipped more than REJECT_LIMIT (" + skipping.limit() + ") rows" + REASON)));
                break;
            }
        }
        return kept;
    }

    private Map<Integer, Value> firstBadValues(LoadBatch rows) {
        List<List<Value>> byColumn = new ArrayList<>();
        columns.forEach(column -> byColumn.add(new ArrayList<>()));
        for (int row = 0; row < rows.count(); row++) {
            List<@Nullable Value> values = values(rows, row);
            for (int field = 0; field < values.size(); field++) {
                Value value = values.get(field);
                if (value != null) {
                    byColumn.get(field).add(value);
                }
            }
        }
        Map<Integer, Value> bad = new HashMap<>();
        for (List<Value> values : byColumn) {
            values.removeIf(value -> bad.containsKey(value.row));
            if (!values.isEmpty()) {
                CopyColumn column = values.getFirst().column;
                List<@Nullable String> texts = new ArrayList<>();
                values.forEach(value -> texts.add(value.text));
                String takesNull = Boolean.toString(!refusingNull.contains(column));
                for (Row invalid :
                        links.query(Server.CATALOG, INVALID, Quote.array(texts), column.storedType(), takesNull)) {
                    bad.put(values.get(invalid.integer(0)).row, values.get(invalid.integer(0)));
                }
            }
        }
        return bad;
    }

    /** With null for one that needs no check. A row has none if it has a fault that is never skipped: its worker says which. */
    private List<@Nullable Value> values(LoadBatch rows, int row) {
        int count = fields.split(rows, row, columns.size() + 1);
        List<@Nullable Value> values = new ArrayList<>(count);
        for (int field = 0; field < count; field++) {
            if (field == columns.size()) {
                return List.of();
            }
            CopyColumn column = columns.get(field);
            byte[] bytes = fields.value(field);
            String text = bytes == null ? null : new String(bytes, UTF_8);
            boolean isDefault = fields.isDefault(field);
            if ((isDefault && !target.withDefault().contains(column.name()))
                    || (bytes != null && !Utf8.isWellFormed(bytes))
                    || (text != null && text.indexOf('\0') >= 0)) {
                return List.of();
            }
            values.add(isDefault || column.storedType().equals("text") ? null : new Value(row, column, text));
        }
        return values;
    }

    void report() {
        if (skipped > 0 && !skipping.verbosity().equals("silent")) {
            notice(skipped + (skipped == 1 ? " row was skipped" : " rows were skipped") + REASON, "");
        }
    }

    private void notice(String message, String context) {
        if (!links.session()
                .settings()
                .getOrDefault("client_min_messages", "notice")
                .matches("warning|error")) {
            ErrorFields said =
                    new SqlError("00000", message).withContext(context).fields();
            links.session().activity().notice(new ServerNotice("NOTICE", said));
        }
    }
}
