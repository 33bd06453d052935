package io.howdah.cli.sql;

import io.howdah.cli.terminal.Printable;
import io.howdah.sql.lexer.Script;
import org.jspecify.annotations.Nullable;

/** An error's message, with the place in the script that it is about. */
final class ErrorReport {
    private static final int CONTEXT = 50;

    private ErrorReport() {}

    /** The position is PostgreSQL's: in characters of the statement, from 1, and 0 for none. */
    static String of(String message, int position, Script.Part statement, String script, @Nullable String source) {
        String sql = statement.sql();
        int characters = Math.clamp(position - 1, 0, sql.codePointCount(0, sql.length()));
        int at = statement.offset() + sql.offsetByCodePoints(0, characters);
        long line = 1 + script.chars().limit(at).filter(c -> c == '\n').count();
        String report = Printable.lines("error: " + (source == null ? "" : source + ", line " + line + ": ") + message);
        if (position <= 0) {
            return report;
        }
        int lineStart = script.lastIndexOf('\n', at - 1) + 1;
        String before = Printable.line(script.substring(Math.max(lineStart, at - CONTEXT), at));
        String after = script.substring(at, Math.min(script.length(), at + CONTEXT))
                .lines()
                .findFirst()
                .orElse("");
        return report + "\n  " + before + Printable.line(after) + "\n  " + " ".repeat(Printable.width(before)) + "^";
    }
}
