package io.howdah.coordinator.session.load.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.pg.FrontendDecoder;
import io.howdah.sql.statement.CopyFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data of a COPY FROM STDIN, read exactly as PostgreSQL reads it. Nothing is guessed. */
public final class CopySource implements RowSource {
    private static final String ESCAPES = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\013";

    private final InputStream in;
    private final CopyFormat format;
    private final List<String> names;
    private final List<LoadColumn> columns = new ArrayList<>();
    private final boolean[] neverNull;
    private final boolean[] quotedNull;
    private final int rowLimit;
    private final byte[] chunk = new byte[64 * 1024];
    private int next;
    private int available;

    /** The present line, without its end. */
    private byte[] line = new byte[1024];

    private int length;
    private long number;
    private String lineEnd = "";
    private boolean ended;

    /** @param raw as it was written, where that may stand for NULL or the default */
    private record Cell(String value, @Nullable String raw) {}

    /** @param named the columns that the command lists */
    public CopySource(
            InputStream in,
            CopyFormat format,
            List<String> named,
            List<LoadColumn> table,
            List<LoadColumn> required,
            int rowLimit) {
        this.in = in;
        this.format = format;
        this.rowLimit = rowLimit;
        this.names = named.isEmpty()
                ? table.stream()
                        .filter(column -> !column.generated())
                        .map(LoadColumn::name)
                        .toList()
                : named;
        for (String name : names) {
            LoadColumn column = table.stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElseThrow(
                            () -> new SqlError(SqlState.UNDEFINED_COLUMN, "column \"" + name + "\" does not exist"));
            if (column.generated()) {
                throw new SqlError("42P10", "column \"" + name + "\" is a generated column");
            }
            columns.add(column);
        }
        if (names.isEmpty()) {
            throw SqlError.unsupported("COPY cannot fill a table without columns", "Use INSERT ... DEFAULT VALUES.");
        }
        required.stream().filter(column -> !names.contains(column.name())).forEach(columns::add);
        this.neverNull = format.forces("force_not_null", names);
        this.quotedNull = format.forces("force_null", names);
    }

    /** How many fields the client sends. */
    public int width() {
        return names.size();
    }

    @Override
    public List<LoadColumn> columns() {
        return columns;
    }

    @Override
    public long skippedLines() {
        return 0;
    }

    @Override
    public @Nullable LoadBatch next() throws IOException {
        LoadBatch rows = new LoadBatch(null);
        while (!rows.isFull() && readLine()) {
            try {
                if (number > 1 || format.header() == CopyFormat.Header.NONE) {
                    add(cells(), rows);
                } else if (format.header() == CopyFormat.Header.MATCH
                        && !cells().stream().map(Cell::value).toList().equals(names)) {
                    throw bad("the header line does not match the columns " + String.join(", ", names));
                }
            } catch (SqlError e) {
                throw new LineError(number, null, e);
            }
        }
        return rows.count() == 0 ? null : rows;
    }

    private void add(List<Cell> cells, LoadBatch rows) {
        if (cells.size() != names.size()) {
            throw bad(
                    cells.size() > names.size()
                            ? "extra data after last expected column"
                            : "missing data for column \"" + names.get(cells.size()) + "\"");
        }
        for (int i = 0; i < columns.size(); i++) {
            Cell cell = i < cells.size() ? cells.get(i) : null;
            if (cell == null || (cell.raw != null && cell.raw.equals(format.defaultText()))) {
                if (!columns.get(i).hasDefault()) {
                    throw bad("unexpected default marker in COPY data");
                }
                rows.addDefault();
            } else if (format.nullText().equals(cell.raw)) {
                rows.add(neverNull[i] ? cell.raw : null);
            } else {
                rows.add(quotedNull[i] && format.nullText().equals(cell.value) ? null : cell.value);
            }
        }
        rows.endRow(number);
    }

    /** Returns false at the end of the data. */
    private boolean readLine() throws IOException {
        length = 0;
        number++;
        boolean quoted = false;
        for (int b = ended ? -1 : take(); b >= 0; b = take()) {
            if ((b == '\n' || b == '\r') && !quoted) {
                endLine(b == '\n' ? "\n" : !lineEnd.equals("\r") && peek() == '\n' && take() > 0 ? "\r\n" : "\r");
                return !isEndMarker();
            }
            append(b);
            boolean escapes = format.csv()
                    ? quoted && b == format.escape() && b != format.quote() && (peek() == b || peek() == format.quote())
                    : b == '\\' && peek() >= 0;
            if (escapes) {
                append(take());
            } else if (format.csv() && b == format.quote()) {
                quoted = !quoted;
            }
        }
        ended = true;
        return length > 0 && !isEndMarker();
    }

    private void endLine(String found) {
        if (!lineEnd.isEmpty() && !lineEnd.equals(found)) {
            throw new LineError(
                    number,
                    null,
                    bad("a line ends otherwise than the first")
                            .withHint(
                                    format.csv()
                                            ? "Quote a field that has a line break."
                                            : "Write a line break in a field as \\n or \\r."));
        }
        lineEnd = found;
    }

    private boolean isEndMarker() throws IOException {
        if (format.csv() || length != 2 || line[0] != '\\' || line[1] != '.') {
            return false;
        }
        ended = true;
        in.transferTo(OutputStream.nullOutputStream());
        return true;
    }

    private List<Cell> cells() {
        List<Cell> cells = new ArrayList<>(names.size());
        ByteBuffer value = ByteBuffer.allocate(length);
        for (int at = 0; at <= length; at++) {
            int start = at;
            at = format.csv() ? csvField(at, value.clear()) : textField(at, value.clear());
            String text = FrontendDecoder.text(value.flip());
            // Quotes and escapes make a value shorter than what was written.
            cells.add(new Cell(
                    text,
                    value.remaining() == at - start
                            ? text
                            : format.csv() ? null : new String(line, start, at - start, UTF_8)));
        }
        return cells;
    }

    /** Returns where the field ends. */
    private int csvField(int start, ByteBuffer value) {
        boolean quoted = false;
        int at = start;
        for (; at < length && (quoted || line[at] != format.delimiter()); at++) {
            if (quoted
                    && line[at] == format.escape()
                    && at + 1 < length
                    && (line[at + 1] == format.escape() || line[at + 1] == format.quote())) {
                value.put(line[++at]);
            } else if (line[at] == format.quote()) {
                quoted = !quoted;
            } else {
                value.put(line[at]);
            }
        }
        if (quoted) {
            throw bad("unterminated CSV quoted field");
        }
        return at;
    }

    private int textField(int start, ByteBuffer value) {
        int at = start;
        while (at < length && line[at] != format.delimiter()) {
            byte b = line[at++];
            if (b != '\\') {
                value.put(b);
            } else if (at < length) {
                at = unescape(at, value);
            }
        }
        return at;
    }

    /** Reads what follows a backslash, and returns where that ends. */
    private int unescape(int start, ByteBuffer value) {
        byte letter = line[start];
        int radix = letter == 'x' ? 16 : 8;
        int first = letter == 'x' ? start + 1 : start;
        int at = first;
        int code = 0;
        for (; at < Math.min(length, start + 3) && line[at] > 0 && Character.digit(line[at], radix) >= 0; at++) {
            code = code * radix + Character.digit(line[at], radix);
        }
        if (letter == '.') {
            throw bad("end-of-copy marker is not alone on its line");
        }
        int known = ESCAPES.indexOf(letter);
        value.put((byte) (at > first ? code : known >= 0 ? ESCAPED.charAt(known) : letter));
        return at > first ? at : start + 1;
    }

    private void append(int b) {
        if (length == line.length) {
            if (length >= rowLimit) {
                throw new LineError(
                        number,
                        null,
                        new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "a row can have at most " + rowLimit + " bytes"));
            }
            line = Arrays.copyOf(line, Math.min(rowLimit, 2 * length));
        }
        line[length++] = (byte) b;
    }

    private int take() throws IOException {
        int b = peek();
        next++;
        return b;
    }

    private int peek() throws IOException {
        if (next >= available && available >= 0) {
            next = 0;
            available = in.read(chunk);
        }
        return available < 0 ? -1 : chunk[next] & 0xff;
    }

    private static SqlError bad(String message) {
        return new SqlError(LineError.BAD_FORMAT, message);
    }
}
