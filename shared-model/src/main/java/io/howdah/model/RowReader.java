package io.howdah.model;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Walks the rows of a batch. A row without columns reads as one empty field. */
public final class RowReader {
    private final Bytes bytes;
    /** Where each field of the current row starts, and then where the next row does. */
    private int[] starts = new int[16];

    private int fields;

    RowReader(Bytes bytes) {
        this.bytes = bytes;
    }

    /** Moves to the next row, if there is one. */
    public boolean next() {
        int at = starts[fields];
        if (at == bytes.length()) {
            return false;
        }
        fields = 0;
        starts[0] = at;
        for (; at < bytes.length(); at += Long.BYTES) {
            long word = bytes.word(at);
            long newlines = Octets.matching(word, '\n');
            for (long ends = newlines | Octets.matching(word, '\t'); ends != 0; ends &= ends - 1) {
                if (++fields == starts.length) {
                    starts = Arrays.copyOf(starts, fields * 2);
                }
                starts[fields] = at + Octets.first(ends) + 1;
                if ((Long.lowestOneBit(ends) & newlines) != 0) {
                    return true;
                }
            }
        }
        throw new IllegalStateException("a batch ends within a row");
    }

    public int fieldCount() {
        return fields;
    }

    /** The batch's bytes, which {@link #start} and {@link #end} point into. */
    public Bytes bytes() {
        return bytes;
    }

    /** Where the field's escaped bytes start. */
    public int start(int field) {
        return starts[field];
    }

    /** Where the tab or newline after the field is. */
    public int end(int field) {
        return starts[field + 1] - 1;
    }

    public boolean isNull(int field) {
        int start = starts[field];
        return bytes.at(start) == '\\' && bytes.at(start + 1) == 'N';
    }

    public @Nullable String text(int field) {
        return isNull(field) ? null : value(field).text();
    }

    /** The UTF-8 text of a field that is not NULL. */
    public Bytes value(int field) {
        int plain = starts[field];
        int end = end(field);
        BytesWriter value = null;
        for (int at = plain; at < end; at++) {
            if (bytes.at(at) == '\\') {
                value = value == null ? new BytesWriter() : value;
                value.write(bytes, plain, at);
                value.write(unescape(bytes.at(++at)));
                plain = at + 1;
            }
        }
        if (value == null) {
            return bytes.slice(plain, end);
        }
        value.write(bytes, plain, end);
        return value.take();
    }

    /** The value of an integer field that is not NULL. */
    public long integer(int field) {
        return bytes.integer(starts[field], end(field));
    }

    private static byte unescape(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> 0x0b;
            default -> letter;
        };
    }
}
