package io.howdah.coordinator.frontend.rest.format;

import io.howdah.coordinator.result.ResultColumn.ArrayOf;
import io.howdah.coordinator.result.ResultColumn.Scalar;
import io.howdah.coordinator.result.ResultColumn.Shape;
import io.howdah.model.Bytes;
import io.howdah.model.BytesWriter;
import java.util.HexFormat;

/** Turns one field of COPY's text format into JSON, without decoding it. */
sealed interface JsonField {
    /** Writes the field that starts here and is not NULL, and returns where it ends. */
    int write(Bytes bytes, int start, BodyWriter out);

    static JsonField of(Shape shape, Values values) {
        if (values == Values.TEXT) {
            return Simple.STRING;
        }
        return switch (shape) {
            case ArrayOf(Scalar element, char delimiter) -> new Array(of(element, values), delimiter);
            case Scalar(String type) ->
                switch (type) {
                    case "bool" -> Simple.BOOLEAN;
                    case "int2", "int4", "float4", "float8" -> Simple.NUMBER;
                    case "json", "jsonb" -> Simple.DOCUMENT;
                    default -> Simple.STRING;
                };
        };
    }

    enum Simple implements JsonField {
        STRING,
        BOOLEAN,
        NUMBER,
        DOCUMENT;

        @Override
        public int write(Bytes bytes, int start, BodyWriter out) {
            return switch (this) {
                case STRING -> string(bytes, start, out);
                case NUMBER -> number(bytes, start, out);
                case DOCUMENT -> document(bytes, start, out);
                case BOOLEAN -> {
                    out.write(bytes.at(start) == 't' ? "true" : "false");
                    yield start + 1;
                }
            };
        }

        private static int string(Bytes bytes, int start, BodyWriter out) {
            out.write('"');
            int plain = start;
            for (int at = start; ; at++) {
                int b = bytes.at(at) & 0xff;
                if (b >= ' ' && b != '"' && b != '\\') {
                    continue;
                }
                out.write(bytes, plain, at);
                if (CopyText.isEnd(bytes.at(at))) {
                    out.write('"');
                    return at;
                }
                escape(b == '\\' ? CopyText.unescape(bytes.at(++at)) : b, out);
                plain = at + 1;
            }
        }

        private static void escape(int b, BodyWriter out) {
            out.write('\\');
            switch (b) {
                case '"', '\\' -> out.write(b);
                case '\n' -> out.write('n');
                case '\r' -> out.write('r');
                case '\t' -> out.write('t');
                default -> out.write("u00").write(HexFormat.of().toHexDigits((byte) b));
            }
        }

        private static int number(Bytes bytes, int start, BodyWriter out) {
            int end = CopyText.end(bytes, start);
            // JSON has no NaN or Infinity, and only they end in a letter.
            if (bytes.at(end - 1) > '9') {
                return string(bytes, start, out);
            }
            out.write(bytes, start, end);
            return end;
        }

        private static int document(Bytes bytes, int start, BodyWriter out) {
            int plain = start;
            int at = start;
            for (; !CopyText.isEnd(bytes.at(at)); at++) {
                if (bytes.at(at) == '\\') {
                    out.write(bytes, plain, at);
                    // Any other escape is white space between tokens, and a newline would end an NDJSON line.
                    out.write(bytes.at(++at) == '\\' ? '\\' : ' ');
                    plain = at + 1;
                }
            }
            out.write(bytes, plain, at);
            return at;
        }
    }

    final class Array implements JsonField {
        private static final Bytes NULL = Bytes.of(new byte[] {'N', 'U', 'L', 'L', '\n'});

        private final JsonField element;
        private final char delimiter;
        /** One element as a field of its own: without the array's quoting, but still with COPY's escapes. */
        private final BytesWriter field = new BytesWriter();

        private Array(JsonField element, char delimiter) {
            this.element = element;
            this.delimiter = delimiter;
        }

        @Override
        public int write(Bytes bytes, int start, BodyWriter out) {
            int at = start;
            // Bounds such as [0:2]= have no place in JSON.
            while (bytes.at(at) != '{') {
                at++;
            }
            while (!CopyText.isEnd(bytes.at(at))) {
                byte b = bytes.at(at);
                if (b == '{' || b == '}' || b == delimiter) {
                    out.write(b == '{' ? '[' : b == '}' ? ']' : ',');
                    at++;
                } else {
                    at = b == '"' ? quoted(bytes, at + 1, out) : bare(bytes, at, out);
                }
            }
            return at;
        }

        private int bare(Bytes bytes, int start, BodyWriter out) {
            int at = start;
            while (bytes.at(at) != delimiter && bytes.at(at) != '}') {
                field.write(bytes.at(at++));
            }
            Bytes value = takeElement();
            if (value.compareUnsigned(NULL) == 0) {
                out.write("null");
            } else {
                element.write(value, 0, out);
            }
            return at;
        }

        private int quoted(Bytes bytes, int start, BodyWriter out) {
            int at = start;
            while (bytes.at(at) != '"') {
                if (bytes.at(at) == '\\' && bytes.at(at + 1) == '\\') {
                    // The array's own backslash, which COPY doubled, before a quote or a backslash.
                    at += 2;
                }
                if (bytes.at(at) == '\\') {
                    field.write(bytes.at(at++));
                }
                field.write(bytes.at(at++));
            }
            element.write(takeElement(), 0, out);
            return at + 1;
        }

        private Bytes takeElement() {
            field.write('\n');
            return field.take();
        }
    }
}
