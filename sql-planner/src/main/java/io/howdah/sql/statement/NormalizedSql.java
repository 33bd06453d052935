package io.howdah.sql.statement;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import org.jspecify.annotations.Nullable;

/**
 * A statement without its constants, under which statistics count it. Unlike {@link ParameterizedSql}, it cannot be run.
 *
 * <pre>
 * WHERE a = $1 AND b IN (1, -2, 3) -- why   becomes   WHERE a = ? AND b IN (?, ...)
 * </pre>
 */
public final class NormalizedSql {
    /** What tells long statements apart is often their WHERE, so the end is kept too. */
    private static final int HEAD = 1500;

    private static final int TAIL = 500;
    private static final long FNV_BASIS = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    private final Tokens tokens;
    private final @Nullable StringBuilder text;
    private final int handle;
    private long hash = FNV_BASIS;

    private NormalizedSql(Tokens given, @Nullable StringBuilder text) {
        boolean defines = given.isAny(0, "create", "alter");
        // A password need not be in quotes.
        this.tokens = defines ? new Tokens(Passwords.hidden(given.sql())) : given;
        this.text = text;
        this.handle = handle(tokens);
        int value = defines || tokens.is(0, "set") ? valueOfSetting() : tokens.size();
        copy(0, value);
        if (value < tokens.size()) {
            add(" ?");
        }
    }

    /** Equal for statements that differ only in constants, lengths of lists, comments, blanks and the case of words. */
    public static long fingerprint(Tokens statement) {
        return new NormalizedSql(statement, null).hash;
    }

    /** On one line, and without the middle of a long one. */
    public static String text(Tokens statement) {
        StringBuilder whole = new StringBuilder();
        new NormalizedSql(statement, whole);
        if (whole.length() > HEAD + TAIL) {
            whole.replace(startOfCharacter(whole, HEAD), startOfCharacter(whole, whole.length() - TAIL), " [...] ");
        }
        return CharMatcher.javaIsoControl().replaceFrom(whole, ' ');
    }

    private static int startOfCharacter(CharSequence text, int at) {
        return Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
    }

    /**
     * Where it names a cursor, a savepoint or a prepared statement to forget; or else -1. Drivers make up a new name each
     * time, which would fill the statistics with shapes.
     */
    private static int handle(Tokens tokens) {
        int last = tokens.size() - (tokens.is(tokens.size() - 1, ";") ? 2 : 1);
        if (tokens.is(0, "declare")) {
            return 1;
        }
        boolean endsInName = tokens.isAny(0, "fetch", "move", "close", "savepoint", "release", "deallocate")
                || (tokens.is(0, "rollback") && tokens.isAny(last - 1, "to", "savepoint"));
        return endsInName && last > 0 && !tokens.is(last, "all") ? last : -1;
    }

    /** Where the value of {@code SET name TO value} starts, which may be a bare word; or else the end. */
    private int valueOfSetting() {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i, "set")) {
                int name = tokens.isAny(i + 1, "local", "session") && tokens.isName(i + 2) ? i + 2 : i + 1;
                while (tokens.is(name + 1, ".")) {
                    name += 2;
                }
                if (tokens.isName(name) && tokens.isAny(name + 1, "=", "to")) {
                    return name + 2;
                }
            }
        }
        return tokens.size();
    }

    private void copy(int from, int to) {
        for (int i = from; i < to; ) {
            if (text != null && i > 0 && tokens.start(i) > tokens.end(i - 1)) {
                text.append(' ');
            }
            int next = afterConstant(i);
            if (next > i) {
                add("?");
                i = next;
            } else {
                addToken(i);
                i = startsList(i) ? copyRepeated(i + 1, to) : i + 1;
            }
        }
    }

    private boolean startsList(int i) {
        return switch (tokens.kind(i)) {
            case PUNCTUATION -> tokens.is(i, "[") || (tokens.is(i, "(") && tokens.is(i - 1, "in"));
            case WORD -> tokens.is(i, "values") && tokens.is(i + 1, "(");
            default -> false;
        };
    }

    /** Writes a list's first item for all those right after it that are like it. Returns where to go on. */
    private int copyRepeated(int first, int limit) {
        boolean isRow = tokens.is(first - 1, "values");
        int close = isRow ? limit : Math.min(limit, tokens.skip(first - 1) - 1);
        int firstEnd = isRow ? tokens.skip(first) : tokens.find(first, close, ",");
        int end = firstEnd;
        while (end < close && tokens.is(end, ",")) {
            int next = isRow ? tokens.skip(end + 1) : tokens.find(end + 1, close, ",");
            if (!areAlike(first, firstEnd, end + 1, next)) {
                break;
            }
            end = next;
        }
        if (end == firstEnd) {
            return first;
        }
        copy(first, firstEnd);
        add(", ...");
        return end;
    }

    private boolean areAlike(int oneFrom, int oneTo, int otherFrom, int otherTo) {
        int one = oneFrom;
        int other = otherFrom;
        while (one < oneTo && other < otherTo) {
            int oneNext = afterConstant(one);
            int otherNext = afterConstant(other);
            if (oneNext > one && otherNext > other) {
                one = oneNext;
                other = otherNext;
            } else if (!isSameToken(one++, other++)) {
                return false;
            }
        }
        return one == oneTo && other == otherTo;
    }

    private boolean isSameToken(int one, int other) {
        int length = tokens.end(one) - tokens.start(one);
        return length == tokens.end(other) - tokens.start(other)
                && tokens.sql().regionMatches(tokens.start(one), tokens.sql(), tokens.start(other), length);
    }

    /** {@code i} itself, if no constant or parameter starts there. */
    private int afterConstant(int i) {
        if (i == handle) {
            return i + 1;
        }
        return switch (tokens.kind(i)) {
            case STRING, SPECIAL_STRING, NUMBER, PARAMETER, UNTERMINATED -> i + 1;
            case OPERATOR ->
                tokens.is(i, "-") && tokens.kind(i + 1) == TokenKind.NUMBER && startsOperand(i) ? i + 2 : i;
            case WORD -> isWordForValue(i) ? i + 1 : i;
            default -> i;
        };
    }

    private boolean isWordForValue(int i) {
        return tokens.is(i, "null")
                ? startsOperand(i)
                : (tokens.is(i, "true") || tokens.is(i, "false")) && !tokens.isAny(i - 1, "is", "not");
    }

    private boolean startsOperand(int i) {
        return tokens.kind(i - 1) == TokenKind.OPERATOR
                || tokens.isAny(i - 1, "(", "[", ",", "select", "between", "and", "then", "else");
    }

    private void addToken(int i) {
        String sql = tokens.sql();
        boolean folds = tokens.kind(i) == TokenKind.WORD;
        for (int at = tokens.start(i), end = tokens.end(i); at < end; at++) {
            mix(folds ? Ascii.toLowerCase(sql.charAt(at)) : sql.charAt(at));
        }
        mix(' ');
        if (text != null) {
            text.append(sql, tokens.start(i), tokens.end(i));
        }
    }

    private void add(String mark) {
        for (int at = 0; at < mark.length(); at++) {
            mix(mark.charAt(at));
        }
        if (text != null) {
            text.append(mark);
        }
    }

    private void mix(char next) {
        hash = (hash ^ next) * FNV_PRIME;
    }
}
