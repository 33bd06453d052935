package io.howdah.sql.lexer;

import java.util.ArrayList;
import java.util.List;

/** Splits SQL into statements, at the semicolons that end them. */
public final class Script {
    private Script() {}

    /**
     * @param sql the statement without its semicolon
     * @param offset where it starts in the script, in chars
     * @param terminated whether a semicolon ended it, and not the end of the script
     */
    public record Part(String sql, int offset, boolean terminated) {}

    /** Empty statements are left out. */
    public static List<Part> split(String script) {
        Tokens tokens = new Tokens(script);
        List<Part> parts = new ArrayList<>();
        int first = 0;
        // Inside BEGIN ATOMIC, semicolons end the body's statements, and CASE has an END of its own.
        int blocks = 0;
        for (int i = 0; i < tokens.size(); i = tokens.skip(i)) {
            if (blocks == 0 && tokens.is(i, ";")) {
                if (i > first) {
                    parts.add(new Part(tokens.text(first, i), tokens.start(first), true));
                }
                first = i + 1;
            } else if (tokens.is(first, "create") && !tokens.isAny(i - 1, ".", "as")) {
                if (tokens.matches(i, "begin", "atomic") || (blocks > 0 && tokens.is(i, "case"))) {
                    blocks++;
                } else if (blocks > 0 && tokens.is(i, "end")) {
                    blocks--;
                }
            }
        }
        if (first < tokens.size()) {
            parts.add(new Part(tokens.text(first, tokens.size()), tokens.start(first), false));
        }
        return parts;
    }
}
