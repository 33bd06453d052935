package io.howdah.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds batches, field by field or from rows that are encoded already. */
public final class RowWriter {
    /** Large enough that a round trip costs little beside it, and small enough to keep many in flight. */
    public static final int BATCH_BYTES = 256 * 1024;

    private byte[] bytes = new byte[256];
    private int size;
    private int rows;
    private boolean inRow;

    public RowWriter text(@Nullable String value) {
        return value(value == null ? null : value.getBytes(UTF_8));
    }

    /** Adds a field from its UTF-8 text. */
    public RowWriter value(byte @Nullable [] value) {
        reserve(3 + (value == null ? 0 : 2 * value.length));
        if (inRow) {
            bytes[size++] = '\t';
        }
        inRow = true;
        if (value == null) {
            escape('N');
            return this;
        }
        for (byte b : value) {
            switch (b) {
                case '\\' -> escape('\\');
                case '\t' -> escape('t');
                case '\n' -> escape('n');
                case '\r' -> escape('r');
                default -> bytes[size++] = b;
            }
        }
        return this;
    }

    /** Adds the fields of the reader's row from {@code from} up to, but not including, {@code to}. */
    public RowWriter fields(RowReader row, int from, int to) {
        if (from < to) {
            if (inRow) {
                reserve(1);
                bytes[size++] = '\t';
            }
            inRow = true;
            append(row.bytes(), row.start(from), row.end(to - 1));
        }
        return this;
    }

    public RowWriter endRow() {
        reserve(1);
        bytes[size++] = '\n';
        inRow = false;
        rows++;
        return this;
    }

    /** Adds whole lines. */
    public RowWriter lines(byte[] lines, int count) {
        append(lines, 0, lines.length);
        rows += count;
        return this;
    }

    public int size() {
        return size;
    }

    public int rows() {
        return rows;
    }

    public boolean isFull() {
        return size >= BATCH_BYTES;
    }

    /** Returns the rows written so far, and starts again. */
    public RowBatch take() {
        RowBatch batch = new RowBatch(Arrays.copyOf(bytes, size), rows);
        size = 0;
        rows = 0;
        return batch;
    }

    private void escape(char letter) {
        bytes[size++] = '\\';
        bytes[size++] = (byte) letter;
    }

    private void append(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length + bytes.length / 2));
        }
    }
}
