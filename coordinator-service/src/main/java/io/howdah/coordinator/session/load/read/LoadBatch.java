package io.howdah.coordinator.session.load.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.Bytes;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A batch for COPY FROM, that knows each row's place in the bytes and in the user's file. The methods that deal in fields
 * are for COPY's text format.
 */
public final class LoadBatch {
    /** Stands for a column's default, as COPY's option of that name must be told. */
    public static final String DEFAULT = "\\D";

    private byte[] bytes;
    private int size;
    /** Where each row starts, and then where the next one will. */
    private int[] starts = new int[256];

    private long[] lines = new long[256];
    /** How many lines PostgreSQL will count for each row. */
    private int[] spans = new int[256];

    private int count;
    private boolean hasDefaults;

    /** @param previous the batch before, whose size this one will probably reach; null for the first */
    public LoadBatch(@Nullable LoadBatch previous) {
        bytes = new byte[previous == null ? 4096 : RowWriter.BATCH_BYTES + 4096];
    }

    public int count() {
        return count;
    }

    public boolean isFull() {
        return size >= RowWriter.BATCH_BYTES;
    }

    public boolean hasDefaults() {
        return hasDefaults;
    }

    public long line(int row) {
        return lines[row];
    }

    public int span(int row) {
        return spans[row];
    }

    public byte[] array() {
        return bytes;
    }

    /** Where the row starts in the {@link #array}, and so where the one before it has ended. */
    public int start(int row) {
        return starts[row];
    }

    public ByteBuffer data() {
        return ByteBuffer.wrap(bytes, 0, starts[count]);
    }

    public RowReader reader() {
        return new RowBatch(Bytes.copyOf(data()), count).reader();
    }

    /** One field's value. It reads no further into the row than it must. */
    public @Nullable String text(int row, int field) {
        int start = starts[row];
        for (int passed = 0; passed < field; start++) {
            if (bytes[start] == '\t') {
                passed++;
            }
        }
        int end = start;
        boolean escaped = false;
        for (; bytes[end] != '\t' && bytes[end] != '\n'; end++) {
            escaped |= bytes[end] == '\\';
        }
        if (!escaped) {
            return new String(bytes, start, end - start, UTF_8);
        }
        byte[] alone = Arrays.copyOfRange(bytes, start, end + 1);
        alone[end - start] = '\n';
        RowReader reader = new RowBatch(Bytes.of(alone), 1).reader();
        reader.next();
        return reader.text(0);
    }

    public static boolean isDefault(RowReader row, int field) {
        return row.bytes().at(row.start(field)) == '\\' && row.bytes().at(row.start(field) + 1) == 'D';
    }

    /** Adds a whole row of another batch. */
    public void addRow(LoadBatch from, int row) {
        append(from.bytes, from.starts[row], from.starts[row + 1]);
        endAsItIs(from.lines[row], from.spans[row]);
    }

    public void addField(RowReader row, int field) {
        int length = row.end(field) - row.start(field);
        reserve(length + 1);
        row.bytes().copyTo(row.start(field), bytes, size, length);
        size += length;
        bytes[size++] = '\t';
    }

    /**
     * Adds a field, if it is all ASCII that needs no escape, as most are.
     *
     * @return whether it was
     */
    boolean addPlain(char[] chars, int from, int to) {
        reserve(to - from + 1);
        int at = size;
        for (int i = from; i < to; i++) {
            char c = chars[i];
            if (c < ' ' || c > '~' || c == '\\') {
                return false;
            }
            bytes[at++] = (byte) c;
        }
        bytes[at] = '\t';
        size = at + 1;
        return true;
    }

    void add(@Nullable String value) {
        addEscaped(
                value == null
                        ? "\\N"
                        : value.replace("\\", "\\\\")
                                .replace("\t", "\\t")
                                .replace("\n", "\\n")
                                .replace("\r", "\\r"));
    }

    void addDefault() {
        hasDefaults = true;
        addEscaped(DEFAULT);
    }

    private void addEscaped(String field) {
        byte[] encoded = field.getBytes(UTF_8);
        append(encoded, 0, encoded.length);
        bytes[size++] = '\t';
    }

    /** Ends a row of one field or more. */
    public void endRow(long line) {
        bytes[size - 1] = '\n';
        endAsItIs(line, 1);
    }

    /** Ends a row that was appended whole. */
    public void endAsItIs(long line, int span) {
        if (count + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 4 * starts.length);
            lines = Arrays.copyOf(lines, starts.length);
            spans = Arrays.copyOf(spans, starts.length);
        }
        spans[count] = span;
        lines[count++] = line;
        starts[count] = size;
    }

    /** Forgets the fields since the last row's end. */
    void dropRow() {
        size = starts[count];
    }

    public int newlinesSinceLastRow() {
        int newlines = 0;
        for (int at = starts[count]; at < size; at++) {
            newlines += bytes[at] == '\n' ? 1 : 0;
        }
        return newlines;
    }

    public void append(int b) {
        reserve(1);
        bytes[size++] = (byte) b;
    }

    public void append(byte[] source, int from, int to) {
        reserve(to - from + 1);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
        }
    }
}
