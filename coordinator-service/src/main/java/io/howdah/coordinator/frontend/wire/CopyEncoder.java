package io.howdah.coordinator.frontend.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.Bytes;
import io.howdah.model.BytesWriter;
import io.howdah.model.RowReader;
import io.howdah.sql.statement.CopyFormat;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Writes the lines of a COPY TO as PostgreSQL does. */
final class CopyEncoder {
    private static final String ESCAPED = "\b\f\n\r\t\013";
    private static final String ESCAPES = "bfnrtv";

    private final CopyFormat format;
    private final List<String> names;
    private final Bytes nullText;
    private final boolean[] quoted;
    private final BytesWriter line = new BytesWriter();

    CopyEncoder(CopyFormat format, List<String> names) {
        this.format = format;
        this.names = names;
        this.nullText = bytes(format.nullText());
        this.quoted = format.forces("force_quote", names);
    }

    ByteBuffer header() {
        return line(field -> bytes(names.get(field)), new boolean[names.size()]);
    }

    ByteBuffer line(RowReader row) {
        return line(field -> row.isNull(field) ? null : row.value(field), quoted);
    }

    private ByteBuffer line(IntFunction<@Nullable Bytes> values, boolean[] forced) {
        for (int field = 0; field < names.size(); field++) {
            if (field > 0) {
                line.write(format.delimiter());
            }
            Bytes value = values.apply(field);
            if (value == null) {
                line.write(nullText, 0, nullText.length());
            } else if (!format.csv()) {
                escape(value);
            } else if (forced[field] || needsQuotes(value)) {
                quote(value);
            } else {
                line.write(value, 0, value.length());
            }
        }
        line.write('\n');
        return line.take().buffer();
    }

    private void escape(Bytes value) {
        for (int at = 0; at < value.length(); at++) {
            byte b = value.at(at);
            int known = b >= 0 && b < ' ' ? ESCAPED.indexOf(b) : -1;
            if (known >= 0 || b == '\\' || b == format.delimiter()) {
                line.write('\\');
            }
            line.write(known >= 0 ? ESCAPES.charAt(known) : b);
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
        line.write(format.quote());
        for (int at = 0; at < value.length(); at++) {
            if (value.at(at) == format.quote() || value.at(at) == format.escape()) {
                line.write(format.escape());
            }
            line.write(value.at(at));
        }
        line.write(format.quote());
    }

    private static Bytes bytes(String text) {
        return Bytes.of(text.getBytes(UTF_8));
    }
}
