package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.model.SqlError;
import io.howdah.sql.statement.CopyFormat;
import java.io.IOException;

/** Finds where the rows of the text and CSV formats end, and counts lines as PostgreSQL does. */
final class LineCutter {
    private final CopyInput in;
    private final CopyFormat format;
    private final CopyTarget target;
    private final boolean csv;
    private final boolean[] special = new boolean[256];
    /** As the first line has it. */
    private String lineEnd = "";

    private long number;

    LineCutter(CopyInput in, CopyFormat format, CopyTarget target) {
        this.in = in;
        this.format = format;
        this.target = target;
        this.csv = format.csv();
        special['\n'] = true;
        special['\r'] = true;
        special[csv ? format.quote() : '\\'] = true;
        special[csv ? format.escape() : '\\'] = true;
    }

    /** Adds the next row, with a newline for its end. Returns false at the end of the data. */
    boolean read(LoadBatch rows) throws IOException {
        number++;
        try {
            return cut(rows);
        } catch (SqlError e) {
            throw target.at(number, "", e);
        }
    }

    private boolean cut(LoadBatch rows) throws IOException {
        boolean quoted = false;
        int lines = 1;
        int at = 0;
        while (in.has(at + 1L)) {
            at = nextSpecial(at);
            if (in.start + at == in.end) {
                continue;
            }
            byte b = in.bytes[in.start + at];
            if (!csv && b == '\\') {
                int next = in.peek(at + 1);
                if (next == '.') {
                    readEndMarker(at);
                    return false;
                }
                if (next < 0) {
                    // PostgreSQL drops a backslash that ends the data.
                    return add(rows, at, 1, lines);
                }
                at++;
            } else if (quoted && b == format.escape() && b != format.quote() && isEscapable(in.peek(at + 1))) {
                at++;
            } else if (csv && b == format.quote()) {
                quoted = !quoted;
            } else if (quoted) {
                lines += b == '\n' ? 1 : 0;
                number += b == (lineEnd.equals("\n") ? '\n' : '\r') ? 1 : 0;
            } else if (b == '\n' || b == '\r') {
                return add(rows, at, readLineEnd(at), lines);
            }
            at++;
        }
        if (quoted) {
            String line = CopyTarget.shown(new String(in.bytes, in.start, at, UTF_8));
            throw target.at(number, ": " + line, CopyTarget.badFormat("unterminated CSV quoted field"));
        }
        return at > 0 && add(rows, at, 0, lines);
    }

    private int nextSpecial(int from) {
        byte[] bytes = in.bytes;
        int at = in.start + from;
        for (int end = in.end; at < end && !special[bytes[at] & 0xff]; ) {
            at++;
        }
        return at - in.start;
    }

    private boolean isEscapable(int b) {
        return b == format.escape() || b == format.quote();
    }

    private boolean add(LoadBatch rows, int length, int ending, int lines) {
        rows.append(in.bytes, in.start, in.start + length);
        rows.append('\n');
        rows.endAsItIs(number, lines);
        in.start += length + ending;
        return true;
    }

    /** Returns its length. */
    private int readLineEnd(int at) throws IOException {
        String found = lineEndAt(at);
        if (lineEnd.isEmpty()) {
            lineEnd = found;
        } else if (!lineEnd.equals(found)) {
            String what = found.equals("\n") ? "newline" : "carriage return";
            String instead = csv ? "quoted CSV field" : found.equals("\n") ? "\"\\n\"" : "\"\\r\"";
            throw CopyTarget.badFormat((csv ? "unquoted " : "literal ") + what + " found in data")
                    .withHint("Use " + instead + " to represent " + what + ".");
        }
        return found.length();
    }

    private String lineEndAt(int at) throws IOException {
        return switch (in.peek(at)) {
            case '\n' -> "\n";
            case '\r' -> lineEnd.length() != 1 && in.peek(at + 1) == '\n' ? "\r\n" : "\r";
            default -> "";
        };
    }

    private void readEndMarker(int at) throws IOException {
        String found = lineEndAt(at + 2);
        boolean unfinished =
                found.isEmpty() || (lineEnd.equals("\r\n") && found.equals("\r") && in.peek(at + 3) != '\r');
        if (!unfinished && !lineEnd.isEmpty() && !lineEnd.equals(found)) {
            throw CopyTarget.badFormat("end-of-copy marker does not match previous newline style");
        }
        if (unfinished || at > 0) {
            throw CopyTarget.badFormat("end-of-copy marker is not alone on its line");
        }
        in.dropRest();
    }
}
