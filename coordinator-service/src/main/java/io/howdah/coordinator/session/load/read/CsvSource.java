package io.howdah.coordinator.session.load.read;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.RecordType;
import io.howdah.coordinator.session.load.read.CsvLayout.Into;
import io.howdah.coordinator.session.load.read.CsvLayout.Unnamed;
import io.howdah.coordinator.session.load.read.LoadColumn.Kind;
import io.howdah.coordinator.session.load.read.LoadOptions.EmptyRows;
import io.howdah.model.SqlError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file. Most cells go from the parser's buffer to the batch without becoming an object. */
final class CsvSource implements RowSource {
    private final FileText text;
    private final LoadOptions options;
    private final CsvLayout layout;
    private final Cells cells;
    private final List<LoadColumn> columns;
    private final int appended;
    private final Records handler;
    private final Iterator<Boolean> records;
    private LoadBatch rows = new LoadBatch(null);
    private long skippedLines;

    CsvSource(FileText text, LoadOptions options, ColumnNames names, List<LoadColumn> required) {
        this.text = text;
        this.options = options;
        layout = new CsvHead(text, options, names).layout();
        cells = new Cells(options, layout.dialect().delimiter() == ';');
        columns = new ArrayList<>(layout.columns());
        if (columns.isEmpty()) {
            throw new SqlError(LineError.BAD_FORMAT, "no field of the file is for a column of the table");
        }
        required.stream().filter(column -> !layout.columns().contains(column)).forEach(columns::add);
        appended = columns.size() - layout.columns().size();
        skippedLines = layout.linesBefore();
        text.startAt(layout.offset());
        handler = new Records();
        records = layout.dialect().reader().build(handler, text).iterator();
    }

    @Override
    public List<LoadColumn> columns() {
        return columns;
    }

    @Override
    public long skippedLines() {
        return skippedLines;
    }

    @Override
    public @Nullable LoadBatch next() throws IOException {
        try {
            while (!rows.isFull() && records.hasNext()) {
                records.next();
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            throw explain(e);
        }
        LoadBatch full = rows;
        if (full.count() == 0) {
            cells.requireNoDoubt();
            return null;
        }
        rows = new LoadBatch(full.isFull() ? full : null);
        return full;
    }

    /** The parser wraps whatever is thrown while it runs. Its own errors are all about quotes. */
    private RuntimeException explain(CsvParseException wrapper) {
        return switch (wrapper.getCause()) {
            case LineError e -> e;
            case SqlError e -> handler.error(e);
            case null ->
                handler.error(new SqlError(LineError.BAD_FORMAT, "a quoted field is not closed where it ends")
                        .withHint("Write a quote inside a quoted field as two quotes."));
            default -> wrapper;
        };
    }

    /** Writes each record to the batch as it is parsed. */
    private final class Records extends CsvCallbackHandler<Boolean> {
        private final int width = layout.fields().size();
        /** For each field, null if it is for no column. */
        private final @Nullable Kind[] kinds = new Kind[width];

        private final char[] nullText = options.nullText().toCharArray();
        private final boolean spaced = layout.dialect().spaced();
        private boolean inHeader = options.header();
        private long line;
        private int field;
        private boolean blank;
        private boolean violatesNotNull;

        Records() {
            for (int i = 0; i < width; i++) {
                kinds[i] = layout.fields().get(i) instanceof Into(LoadColumn column) ? column.kind() : null;
            }
        }

        @Override
        protected void beginRecord(long startingLineNumber) {
            text.startRow();
            line = layout.linesBefore() + startingLineNumber;
            field = 0;
            blank = true;
            violatesNotNull = false;
        }

        @Override
        protected void addField(char[] chars, int offset, int length, boolean quoted) {
            if (inHeader) {
                return;
            }
            int to = offset + length;
            int from = spaced && !quoted && field > 0 && length > 0 && chars[offset] == ' ' ? offset + 1 : offset;
            blank = blank && !quoted && isBlank(chars, from, to);
            Kind kind = field < width ? kinds[field] : null;
            if (kind == null) {
                requireNothingLost(chars, from, to);
            } else if (!quoted && Arrays.equals(chars, from, to, nullText, 0, nullText.length)) {
                add(null);
            } else if (from == to || !cells.isPlain(kind, chars, from, to) || !rows.addPlain(chars, from, to)) {
                addCell(new String(chars, from, to - from));
            }
            field++;
        }

        private void addCell(String cell) {
            if (cell.indexOf(FileText.UNREADABLE) >= 0) {
                throw error(text.unreadable());
            }
            add(cells.read(column(), cell, line));
        }

        private void add(@Nullable String value) {
            violatesNotNull |= value == null && !column().nullable();
            rows.add(value);
        }

        private LoadColumn column() {
            return ((Into) layout.fields().get(field)).column();
        }

        private void requireNothingLost(char[] chars, int from, int to) {
            if (field < width && layout.fields().get(field) instanceof Unnamed && !isBlank(chars, from, to)) {
                throw error(new SqlError(
                                LineError.BAD_FORMAT,
                                "field " + (field + 1) + " has the value "
                                        + LineError.show(new String(chars, from, to - from)) + ", but no column")
                        .withHint("Name it in the header, or list the fields with columns=."));
            }
        }

        @Override
        protected void setEmpty() {
            addField(nullText, 0, 0, false);
        }

        @Override
        protected Boolean buildRecord() {
            if (inHeader) {
                inHeader = false;
            } else if (blank && !keepsEmptyRow()) {
                rows.dropRow();
                skippedLines++;
            } else if (field != width) {
                throw error(new SqlError(
                                LineError.BAD_FORMAT,
                                "the row has " + field + (field == 1 ? " field" : " fields") + ", not " + width)
                        .withHint(
                                field > width
                                        ? "Put quotes around a value that holds the delimiter."
                                        : "Every row needs all of its fields. Without a header, list them with"
                                                + " columns=."));
            } else {
                for (int i = 0; i < appended; i++) {
                    rows.addDefault();
                }
                rows.endRow(line);
            }
            return true;
        }

        /** Spreadsheets write such lines below their data, and PostgreSQL writes them for a row of NULLs. */
        private boolean keepsEmptyRow() {
            if (options.emptyRows() == null && field == width && !violatesNotNull) {
                throw new LineError(
                        line,
                        width == 1 ? columns.getFirst().name() : null,
                        new SqlError(
                                        LineError.BAD_FORMAT,
                                        "a line with only empty fields could be a row of NULLs, or no row")
                                .withHint(
                                        "Say emptyRows=keep to load such lines, or emptyRows=skip to leave them out."));
            }
            return options.emptyRows() == EmptyRows.KEEP && field == width;
        }

        /** An error at the field that comes next. */
        LineError error(SqlError cause) {
            boolean named = !inHeader && field < width;
            return new LineError(
                    line, named && layout.fields().get(field) instanceof Into(LoadColumn at) ? at.name() : null, cause);
        }

        private static boolean isBlank(char[] chars, int from, int to) {
            for (int at = from; at < to; at++) {
                if (chars[at] != ' ' && chars[at] != '\t') {
                    return false;
                }
            }
            return true;
        }

        @Override
        protected RecordType getRecordType() {
            return RecordType.DATA;
        }

        @Override
        protected int getFieldCount() {
            return field;
        }

        @Override
        protected void setComment(char[] chars, int offset, int length) {
            throw new IllegalStateException("the parser is set to know no comments");
        }
    }
}
