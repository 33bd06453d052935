package io.howdah.sql.statement;

import com.google.common.base.Ascii;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The ways in which SQL asks the time of its transaction or its statement. Each server has its own. */
public final class ClockNames {
    public static final List<String> FUNCTIONS = List.of("now", "transaction_timestamp", "statement_timestamp");
    public static final List<String> KEYWORDS =
            List.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

    /** Any of both, for a pattern. */
    public static final String ANY = "(" + String.join("|", FUNCTIONS) + "|" + String.join("|", KEYWORDS) + ")";

    /** SQL for a pattern that finds any of both in an expression as PostgreSQL stores it. */
    public static final String IN_STORED_TREE = FUNCTIONS.stream()
            .map(name -> "'pg_catalog." + name + "'::regproc::oid")
            .collect(Collectors.joining(" || '|' || ", "('SQLVALUEFUNCTION :op [0-8] |:funcid (' || ", " || ') ')"));

    /** PostgreSQL turns a constant with one of these into a time when it analyses a statement. */
    private static final List<String> WORDS = List.of("now", "today", "tomorrow", "yesterday");

    /** Finds one of those words. */
    public static final Pattern WORD = Pattern.compile("(?i)(?<![a-z])(" + String.join("|", WORDS) + ")(?![a-z])");

    private ClockNames() {}

    /** What {@link #WORD} does for a part of a text, at a cost that every statement's literals can bear. */
    public static boolean hasWord(String text, int from, int to) {
        for (int start = from, at = from; at <= to; at++) {
            if (at < to && Ascii.isLowerCase(Ascii.toLowerCase(text.charAt(at)))) {
                continue;
            }
            for (int i = 0; at > start && i < WORDS.size(); i++) {
                if (at - start == WORDS.get(i).length()
                        && text.regionMatches(true, start, WORDS.get(i), 0, at - start)) {
                    return true;
                }
            }
            start = at + 1;
        }
        return false;
    }

    /** Whether a call or a keyword starts at this token. */
    public static boolean isAt(Tokens tokens, int i) {
        return tokens.kind(i) == TokenKind.WORD
                && (KEYWORDS.contains(tokens.name(i))
                        || (FUNCTIONS.contains(tokens.name(i)) && tokens.matches(i + 1, "(", ")")));
    }
}
