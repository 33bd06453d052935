package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.RowReader;
import io.howdah.sql.statement.CopyFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows in the text or the CSV format. */
final class TextRows extends CopyRows {
    /** More than a table can have. */
    private static final int MOST_FIELDS = 4096;

    private final Links links;
    private final CopyFormat format;
    private final CopyTarget target;
    private final LineCutter lines;
    private final TextFields written;
    private final TextFields sent;
    private final int keyField;
    /** The client's fields in which the default marker stands for a default that the catalog evaluates. */
    private final int[] marked;

    private final @Nullable BadRows badRows;
    private boolean awaitsHeader;

    TextRows(Links links, CopyInput in, CopyFormat format, CopyTarget target) {
        List<String> named = CopyTarget.names(target.named());
        CopyFormat.Skipping skipping = format.skipping();
        this.links = links;
        this.format = format;
        this.target = target;
        this.lines = new LineCutter(in, format, target);
        this.written = new TextFields(format, named, named.size());
        this.sent = new TextFields(
                format, CopyTarget.names(target.sent()), target.sent().size());
        this.keyField = target.keyField();
        this.marked = IntStream.range(0, format.defaultText() == null ? 0 : named.size())
                .filter(field -> target.catalogDefaults().containsKey(named.get(field)))
                .toArray();
        this.badRows = skipping == null ? null : new BadRows(links, target, format, skipping);
        this.awaitsHeader = format.header() != CopyFormat.Header.NONE;
    }

    /** An empty header. PostgreSQL counts the lines inside a first row otherwise than those of later ones. */
    @Override
    LoadBatch opening() {
        LoadBatch header = new LoadBatch(null);
        header.append('\n');
        header.endAsItIs(0, 1);
        return header;
    }

    @Override
    boolean read(LoadBatch rows) throws IOException {
        if (awaitsHeader) {
            awaitsHeader = false;
            LoadBatch header = new LoadBatch(null);
            boolean found = lines.read(header);
            if (format.header() == CopyFormat.Header.MATCH) {
                matchHeader(found ? header : opening());
            }
        }
        return lines.read(rows);
    }

    private void matchHeader(LoadBatch header) {
        List<String> names = CopyTarget.names(target.named());
        TextFields fields = new TextFields(format, List.of(), MOST_FIELDS);
        int count = fields.split(header, 0, MOST_FIELDS);
        String fault = count == names.size()
                ? null
                : "wrong number of fields in header line: got " + count + ", expected " + names.size();
        for (int field = 0; fault == null && field < count; field++) {
            String name = fields.text(field);
            if (!names.get(field).equals(name)) {
                fault = "column name mismatch in header line field %d: got %s, expected \"%s\""
                        .formatted(
                                field + 1,
                                name == null ? "null value (\"" + format.nullText() + "\")" : '"' + name + '"',
                                names.get(field));
            }
        }
        if (fault != null) {
            String line = CopyTarget.shown(new String(header.array(), 0, header.start(1) - 1, UTF_8));
            throw target.at(Math.max(1, header.line(0)), ": " + line, CopyTarget.badFormat(fault));
        }
    }

    @Override
    Batch prepare(LoadBatch read) {
        // In PostgreSQL too, a row that is skipped has drawn from its sequences.
        LoadBatch filled = withDefaults(read);
        LoadBatch rows = badRows == null ? filled : badRows.without(read, filled, this::stopWith);
        return new Batch(rows, row -> sent.split(rows, row, keyField + 1) > keyField ? sent.text(keyField) : null);
    }

    private LoadBatch withDefaults(LoadBatch rows) {
        int added = target.added().size();
        if (rows.count() == 0 || (added == 0 && marked.length == 0)) {
            return rows;
        }
        RowReader values = evaluateDefaults(rows);
        LoadBatch filled = new LoadBatch(rows.isFull() ? rows : null);
        for (int row = 0; values.next(); row++) {
            for (int field = 0; field < added; field++) {
                sent.write(field, values.text(field), filled);
                filled.append(format.delimiter());
            }
            int copied = rows.start(row);
            int count = splitToMarked(rows, row);
            for (int i = 0; i < marked.length; i++) {
                if (marked[i] < count && written.isDefault(marked[i])) {
                    filled.append(rows.array(), copied, written.start(marked[i]));
                    sent.write(added + marked[i], values.text(added + i), filled);
                    copied = written.end(marked[i]);
                }
            }
            filled.append(rows.array(), copied, rows.start(row + 1));
            int lineCount = format.csv() ? filled.newlinesSinceLastRow() : 1;
            filled.endAsItIs(rows.line(row), lineCount);
        }
        return filled;
    }

    private int splitToMarked(LoadBatch rows, int row) {
        return marked.length == 0 ? 0 : written.split(rows, row, marked[marked.length - 1] + 1);
    }

    /** A row for each of these, with the added columns and then the marked ones. A sequence gives no more than is used. */
    private RowReader evaluateDefaults(LoadBatch rows) {
        List<String> defaults = new ArrayList<>();
        target.added().forEach(column -> defaults.add(target.catalogDefaults().get(column.name())));
        for (int i = 0; i < marked.length; i++) {
            defaults.add("CASE WHEN pg_catalog.substr(wanted, %d, 1) = 't' THEN %s END"
                    .formatted(
                            i + 1,
                            target.catalogDefaults()
                                    .get(target.named().get(marked[i]).name())));
        }
        List<String> wanted = new ArrayList<>();
        for (int row = 0; row < rows.count(); row++) {
            int count = splitToMarked(rows, row);
            StringBuilder flags = new StringBuilder();
            for (int field : marked) {
                flags.append(field < count && written.isDefault(field) ? 't' : 'f');
            }
            wanted.add(flags.toString());
        }
        String sql = "SELECT " + String.join(", ", defaults) + " FROM pg_catalog.unnest($1::pg_catalog.text[]) wanted";
        return links.call(Server.CATALOG, List.of(Op.query(sql, Quote.array(wanted))))
                .batch()
                .reader();
    }

    @Override
    String asWritten(String shown) {
        byte[] line = shown.getBytes(UTF_8);
        int added = target.added().size();
        // A worker's own thread asks.
        TextFields fields = new TextFields(format, List.of(), added + 1);
        return fields.split(line, 0, line.length, added + 1) > added
                ? new String(line, fields.start(added), line.length - fields.start(added), UTF_8)
                : shown;
    }

    @Override
    void finish() {
        if (badRows != null) {
            badRows.report();
        }
    }
}
