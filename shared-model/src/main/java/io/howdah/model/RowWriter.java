package io.howdah.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Builds batches, field by field or from rows that are encoded already. */
public final class RowWriter {
    /** Large enough that a round trip costs little beside it, and small enough to keep many in flight. */
    public static final int BATCH_BYTES = 256 * 1024;

    private final BytesWriter bytes = new BytesWriter();
    private int rows;
    private boolean inRow;

    public RowWriter text(@Nullable String value) {
        startField();
        if (value == null) {
            bytes.write('\\');
            bytes.write('N');
        } else {
            byte[] text = value.getBytes(UTF_8);
            escaped(text, 0, text.length);
        }
        return this;
    }

    /** Starts a field, whose text is empty until {@link #escaped} adds to it. */
    public void startField() {
        if (inRow) {
            bytes.write('\t');
        }
        inRow = true;
    }

    /** Adds UTF-8 text to the current field. */
    public void escaped(byte[] text, int from, int to) {
        int plain = from;
        for (int at = from; at < to; at++) {
            int letter = switch (text[at]) {
                case '\\' -> '\\';
                case '\t' -> 't';
                case '\n' -> 'n';
                case '\r' -> 'r';
                default -> 0;
            };
            if (letter != 0) {
                bytes.write(text, plain, at);
                bytes.write('\\');
                bytes.write(letter);
                plain = at + 1;
            }
        }
        bytes.write(text, plain, to);
    }

    /** Adds a part of a line, without its newline. */
    public void encoded(byte[] part, int from, int to) {
        bytes.write(part, from, to);
    }

    /** Adds the fields of the reader's row from {@code from} up to, but not including, {@code to}. */
    public RowWriter fields(RowReader row, int from, int to) {
        if (from < to) {
            startField();
            bytes.write(row.bytes(), row.start(from), row.end(to - 1));
        }
        return this;
    }

    public RowWriter endRow() {
        bytes.write('\n');
        inRow = false;
        rows++;
        return this;
    }

    /** Adds whole rows. */
    public RowWriter lines(RowBatch lines) {
        bytes.write(lines.bytes(), 0, lines.bytes().length());
        rows += lines.count();
        return this;
    }

    public int size() {
        return bytes.size();
    }

    public int rows() {
        return rows;
    }

    public boolean isFull() {
        return size() >= BATCH_BYTES;
    }

    /** Returns the rows written so far, and starts again. */
    public RowBatch take() {
        int count = rows;
        rows = 0;
        return new RowBatch(bytes.take(), count);
    }
}
