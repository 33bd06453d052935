package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.model.SqlError;
import io.howdah.sql.statement.CopyFormat;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes the fields of a row in the text or the CSV format. It finds fault with nothing. */
final class TextFields {
    private static final String LETTERS = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\013";

    private final CopyFormat format;
    private final byte[] nullText;
    private final byte @Nullable [] defaultText;
    private final boolean[] neverNull;
    private final boolean[] quotedNull;
    /** Where each field starts, and then one past the end of the last. */
    private final int[] starts;

    private byte[] row = new byte[0];

    /** @param most how many fields {@link #split} may be asked for */
    TextFields(CopyFormat format, List<String> columns, int most) {
        String marker = format.defaultText();
        this.format = format;
        this.nullText = format.nullText().getBytes(UTF_8);
        this.defaultText = marker == null ? null : marker.getBytes(UTF_8);
        this.neverNull = Arrays.copyOf(format.forces(CopyFormat.FORCE_NOT_NULL, columns), most);
        this.quotedNull = Arrays.copyOf(format.forces(CopyFormat.FORCE_NULL, columns), most);
        this.starts = new int[most + 1];
    }

    /** Finds the row's first fields, and returns how many it has of those. */
    int split(LoadBatch rows, int index, int most) {
        return split(rows.array(), rows.start(index), rows.start(index + 1) - 1, most);
    }

    int split(byte[] bytes, int from, int end, int most) {
        row = bytes;
        starts[0] = from;
        int count = 0;
        while (count < most && starts[count] <= end) {
            starts[count + 1] = (format.csv() ? endOfCsv(starts[count], end) : endOfText(starts[count], end)) + 1;
            count++;
        }
        return count;
    }

    private int endOfText(int start, int end) {
        int at = start;
        while (at < end && row[at] != format.delimiter()) {
            at += row[at] == '\\' ? 2 : 1;
        }
        return Math.min(at, end);
    }

    private int endOfCsv(int start, int end) {
        boolean quoted = false;
        int at = start;
        for (; at < end && (quoted || row[at] != format.delimiter()); at++) {
            if (quoted && escapes(at, end)) {
                at++;
            } else if (row[at] == format.quote()) {
                quoted = !quoted;
            }
        }
        return at;
    }

    private boolean escapes(int at, int end) {
        return row[at] == format.escape()
                && at + 1 < end
                && (row[at + 1] == format.escape() || row[at + 1] == format.quote());
    }

    int start(int field) {
        return starts[field];
    }

    int end(int field) {
        return starts[field + 1] - 1;
    }

    boolean isDefault(int field) {
        return defaultText != null && is(field, defaultText);
    }

    private boolean is(int field, byte[] text) {
        return Arrays.equals(row, start(field), end(field), text, 0, text.length);
    }

    @Nullable
    String text(int field) {
        byte[] value = value(field);
        return value == null ? null : new String(value, UTF_8);
    }

    /** The bytes that PostgreSQL gives the type's input function, or null for NULL. */
    byte @Nullable [] value(int field) {
        if (is(field, nullText)) {
            return neverNull[field] ? nullText : null;
        }
        byte[] value = new byte[end(field) - start(field)];
        int length =
                format.csv() ? unquote(start(field), end(field), value) : unescape(start(field), end(field), value);
        byte[] exact = length == value.length ? value : Arrays.copyOf(value, length);
        return quotedNull[field] && Arrays.equals(exact, nullText) ? null : exact;
    }

    private int unquote(int start, int end, byte[] value) {
        boolean quoted = false;
        int length = 0;
        for (int at = start; at < end; at++) {
            if (quoted && escapes(at, end)) {
                value[length++] = row[++at];
            } else if (row[at] == format.quote()) {
                quoted = !quoted;
            } else {
                value[length++] = row[at];
            }
        }
        return length;
    }

    private int unescape(int start, int end, byte[] value) {
        int length = 0;
        for (int at = start; at < end; ) {
            byte b = row[at++];
            if (b == '\\' && at < end) {
                int letter = at;
                int radix = row[letter] == 'x' ? 16 : 8;
                int first = radix == 16 ? letter + 1 : letter;
                int code = 0;
                for (at = first; at < Math.min(end, letter + 3) && Character.digit(row[at], radix) >= 0; at++) {
                    code = code * radix + Character.digit(row[at], radix);
                }
                int known = LETTERS.indexOf(row[letter]);
                b = (byte) (at > first ? code : known >= 0 ? ESCAPED.charAt(known) : row[letter]);
                at = at > first ? at : letter + 1;
            }
            value[length++] = b;
        }
        return length;
    }

    /** Writes a field so that PostgreSQL reads this value from it. */
    void write(int field, @Nullable String value, LoadBatch out) {
        boolean likeNull = format.nullText().equals(value);
        boolean likeMarker = value != null && (likeNull || value.equals(format.defaultText()));
        if (value == null
                ? neverNull[field]
                : format.csv() ? likeNull && quotedNull[field] : likeMarker && value.isEmpty()) {
            throw SqlError.unsupported(
                    "with these options, COPY cannot tell a column's default from NULL or from the default marker",
                    "Choose another NULL or DEFAULT, or give the column's values.");
        }
        if (value == null) {
            out.append(nullText, 0, nullText.length);
        } else if (format.csv()) {
            out.append(format.quote());
            for (byte b : value.getBytes(UTF_8)) {
                if (b == format.quote() || b == format.escape()) {
                    out.append(format.escape());
                }
                out.append(b);
            }
            out.append(format.quote());
        } else {
            for (byte b : value.getBytes(UTF_8)) {
                if (likeMarker || b == '\\' || b == '\n' || b == '\r' || b == format.delimiter()) {
                    out.append('\\');
                    out.append('0' + (b >> 6 & 3));
                    out.append('0' + (b >> 3 & 7));
                    out.append('0' + (b & 7));
                } else {
                    out.append(b);
                }
            }
        }
    }
}
