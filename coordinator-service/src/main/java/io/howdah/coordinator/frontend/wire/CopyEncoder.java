package io.howdah.coordinator.frontend.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Booleans;
import io.howdah.model.Bytes;
import io.howdah.model.BytesWriter;
import io.howdah.model.PlainFields;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.sql.statement.CopyFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the lines of a COPY TO in the text or the CSV format, as PostgreSQL does. */
final class CopyEncoder {
    private static final String ESCAPED = "\b\f\n\r\t\013";
    private static final String ESCAPES = "bfnrtv";

    private final CopyFormat format;
    private final List<String> names;
    private final Bytes nullText;
    private final boolean[] quoted;
    /** Whether it is the format in which rows arrive. */
    private final boolean usual;
    /** The bytes with which a field cannot be sent as it has arrived. */
    private final boolean[] special = new boolean[256];

    /** Null if a field that it passes might need quotes. */
    private final @Nullable PlainFields plain;

    private final BytesWriter out = new BytesWriter();

    CopyEncoder(CopyFormat format, List<String> names) {
        this.format = format;
        this.names = names;
        this.nullText = bytes(format.nullText());
        this.quoted = format.forces(CopyFormat.FORCE_QUOTE, names);
        this.usual =
                !format.csv() && format.delimiter() == '\t' && format.nullText().equals("\\N");
        this.plain = format.csv() && nullText.length() == 0 && !Booleans.contains(quoted, true)
                ? new PlainFields(format.delimiter(), format.quote())
                : null;
        special['\\'] = true;
        special[format.delimiter()] = true;
        (format.csv() ? IntStream.of(format.quote()) : ESCAPED.chars()).forEach(b -> special[b] = true);
    }

    ByteBuffer header() {
        for (int field = 0; field < names.size(); field++) {
            separate(field);
            value(bytes(names.get(field)), false);
        }
        out.write('\n');
        return out.take().buffer();
    }

    List<ByteBuffer> lines(RowBatch batch) {
        List<ByteBuffer> lines = usual ? asTheyAre(batch) : null;
        return lines == null ? rewritten(batch) : lines;
    }

    /** Null if one has a control character that only COPY escapes. */
    private static @Nullable List<ByteBuffer> asTheyAre(RowBatch batch) {
        List<ByteBuffer> lines = new ArrayList<>(batch.count());
        Bytes bytes = batch.bytes();
        ByteBuffer all = bytes.buffer();
        for (int at = 0, start = 0, end = bytes.length(); at < end; at++) {
            int b = bytes.at(at) & 0xff;
            if (b == '\n') {
                lines.add(all.slice(start, at + 1 - start));
                start = at + 1;
            } else if (b <= '\f' && (b == '\b' || b > '\n')) {
                return null;
            }
        }
        return lines;
    }

    private List<ByteBuffer> rewritten(RowBatch batch) {
        int[] starts = new int[batch.count() + 1];
        RowReader row = batch.reader();
        for (int count = 1; row.next(); count++) {
            line(row);
            starts[count] = out.size();
        }
        ByteBuffer all = out.take().buffer();
        return IntStream.range(0, batch.count())
                .mapToObj(i -> all.slice(starts[i], starts[i + 1] - starts[i]))
                .toList();
    }

    private void line(RowReader row) {
        int last = names.size() - 1;
        for (int field = 0; field <= last; field++) {
            int length = plain == null ? 0 : plain.convert(row.bytes(), row.start(field));
            if (plain != null && length > 0) {
                out.write(plain.converted(), 0, length);
                for (int end = row.start(field) + length - 1; row.end(field) < end; ) {
                    field++;
                }
                continue;
            }
            if (row.isNull(field)) {
                out.write(nullText, 0, nullText.length());
            } else if (isPlain(row, field)) {
                out.write(row.bytes(), row.start(field), row.end(field));
            } else {
                value(row.value(field), quoted[field]);
            }
            out.write(field == last ? '\n' : format.delimiter());
        }
        if (names.isEmpty()) {
            out.write('\n');
        }
    }

    private boolean isPlain(RowReader row, int field) {
        int end = row.end(field);
        for (int at = row.start(field); at < end; at++) {
            if (special[row.bytes().at(at) & 0xff]) {
                return false;
            }
        }
        return !format.csv() || (!quoted[field] && end - row.start(field) != nullText.length());
    }

    private void separate(int field) {
        if (field > 0) {
            out.write(format.delimiter());
        }
    }

    private void value(Bytes value, boolean forced) {
        if (!format.csv()) {
            escape(value);
        } else if (forced || needsQuotes(value)) {
            quote(value);
        } else {
            out.write(value, 0, value.length());
        }
    }

    private void escape(Bytes value) {
        for (int at = 0; at < value.length(); at++) {
            byte b = value.at(at);
            int known = b >= 0 && b < ' ' ? ESCAPED.indexOf(b) : -1;
            if (known >= 0 || b == '\\' || b == format.delimiter()) {
                out.write('\\');
            }
            out.write(known >= 0 ? ESCAPES.charAt(known) : b);
        }
    }

    private boolean needsQuotes(Bytes value) {
        for (int at = 0; at < value.length(); at++) {
            byte b = value.at(at);
            if (b == format.delimiter() || b == format.quote() || b == '\n' || b == '\r') {
                return true;
            }
        }
        // Alone on a line, this would end the data for older readers.
        return value.compareUnsigned(nullText) == 0 || (names.size() == 1 && value.compareUnsigned(bytes("\\.")) == 0);
    }

    private void quote(Bytes value) {
        out.write(format.quote());
        for (int at = 0; at < value.length(); at++) {
            if (value.at(at) == format.quote() || value.at(at) == format.escape()) {
                out.write(format.escape());
            }
            out.write(value.at(at));
        }
        out.write(format.quote());
    }

    private static Bytes bytes(String text) {
        return Bytes.of(text.getBytes(UTF_8));
    }
}
