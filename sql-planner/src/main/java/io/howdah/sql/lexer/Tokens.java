package io.howdah.sql.lexer;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The tokens of some SQL, by index. They are kept in arrays, since a statement may have millions. */
public final class Tokens {
    private static final TokenKind[] KINDS = TokenKind.values();
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\([nrt'\\\\])");

    private final String sql;
    private final boolean ignoreCase;
    private byte[] kinds = new byte[32];
    private int[] starts = new int[32];
    private int[] ends = new int[32];
    private final int[] closers;
    private int size;
    private int depth;

    /** The tokens from {@code from} up to, but not including, {@code to}. */
    public record Range(int from, int to) {}

    public Tokens(String sql) {
        this(sql, true);
    }

    /** For SQL that PostgreSQL wrote, where the case of a word tells a keyword from a name. */
    public static Tokens caseSensitive(String sql) {
        return new Tokens(sql, false);
    }

    private Tokens(String sql, boolean ignoreCase) {
        this.sql = sql;
        this.ignoreCase = ignoreCase;
        Lexer lexer = new Lexer(sql);
        for (TokenKind kind = lexer.next(); kind != TokenKind.NONE; kind = lexer.next()) {
            if (size == kinds.length) {
                kinds = Arrays.copyOf(kinds, size * 2);
                starts = Arrays.copyOf(starts, size * 2);
                ends = Arrays.copyOf(ends, size * 2);
            }
            kinds[size] = (byte) kind.ordinal();
            starts[size] = lexer.start();
            ends[size++] = lexer.end();
        }
        closers = new int[size];
        matchBrackets();
    }

    private void matchBrackets() {
        int[] open = new int[16];
        int level = 0;
        for (int i = 0; i < size; i++) {
            closers[i] = i;
            if (is(i, "(") || is(i, "[")) {
                open = level == open.length ? Arrays.copyOf(open, level * 2) : open;
                open[level++] = i;
                closers[i] = size;
                depth = Math.max(depth, level);
            } else if (level > 0 && (is(i, ")") || is(i, "]"))) {
                closers[open[--level]] = i;
            }
        }
    }

    public String sql() {
        return sql;
    }

    public int size() {
        return size;
    }

    /** How deeply brackets nest. */
    public int depth() {
        return depth;
    }

    public TokenKind kind(int i) {
        return i < 0 || i >= size ? TokenKind.NONE : KINDS[kinds[i]];
    }

    public int start(int i) {
        return i < size ? starts[i] : sql.length();
    }

    public int end(int i) {
        return i < size ? ends[i] : sql.length();
    }

    public String text(int i) {
        return sql.substring(start(i), end(i));
    }

    /** The text from token {@code from} up to, but not including, token {@code to}. */
    public String text(int from, int to) {
        return from >= to ? "" : sql.substring(start(from), end(to - 1));
    }

    /** Whether the token is this keyword, in any case, or this symbol. A quoted name is never a keyword. */
    public boolean is(int i, String text) {
        return i >= 0
                && i < size
                && ends[i] - starts[i] == text.length()
                && sql.regionMatches(ignoreCase, starts[i], text, 0, text.length());
    }

    public boolean isAny(int i, String... texts) {
        for (String text : texts) {
            if (is(i, text)) {
                return true;
            }
        }
        return false;
    }

    /** Whether these keywords or symbols follow one another from {@code i} on. */
    public boolean matches(int i, String... texts) {
        for (int k = 0; k < texts.length; k++) {
            if (!is(i + k, texts[k])) {
                return false;
            }
        }
        return true;
    }

    public boolean isName(int i) {
        return kind(i) == TokenKind.WORD || kind(i) == TokenKind.QUOTED_NAME;
    }

    /** The identifier that a word or a quoted name stands for. */
    public String name(int i) {
        return kind(i) == TokenKind.QUOTED_NAME ? unquote(text(i), "\"") : Ascii.toLowerCase(text(i));
    }

    /** The value of a plain {@link TokenKind#STRING}. */
    public String string(int i) {
        return unquote(text(i), "'");
    }

    /** Whether the token is a string constant, in any kind of quotes. */
    public boolean isString(int i) {
        return kind(i) == TokenKind.STRING || kind(i) == TokenKind.SPECIAL_STRING;
    }

    /** What any string constant holds, well enough to read it as code: escapes by number stay as they are written. */
    public String content(int i) {
        String text = text(i);
        if (text.startsWith("$")) {
            int tag = text.indexOf('$', 1) + 1;
            return text.substring(tag, text.length() - tag);
        }
        if (Ascii.toLowerCase(text.charAt(0)) == 'e') {
            String escaped = text.substring(2, text.length() - 1);
            return ESCAPE.matcher(escaped).replaceAll(found -> switch (found.group()) {
                case "''" -> "'";
                case "\\n", "\\r" -> "\n";
                case "\\t" -> " ";
                default -> "$1";
            });
        }
        return string(i);
    }

    private static String unquote(String text, String quote) {
        return text.substring(text.indexOf(quote) + 1, text.length() - 1).replace(quote + quote, quote);
    }

    /** The index after token {@code i} or, if that opens a bracket, after the one that closes it. */
    public int skip(int i) {
        return (i < size ? closers[i] : i) + 1;
    }

    /** The first place in the range, outside brackets, where these tokens follow one another; or else {@code to}. */
    public int find(int from, int to, String... texts) {
        int i = from;
        while (i < to && !matches(i, texts)) {
            i = skip(i);
        }
        return Math.min(i, to);
    }

    /** Whether these tokens follow one another anywhere, inside brackets too. */
    public boolean contains(String... texts) {
        for (int i = 0; i < size; i++) {
            if (matches(i, texts)) {
                return true;
            }
        }
        return false;
    }

    /** The items of a list, between its commas. */
    public List<Range> split(int from, int to) {
        List<Range> items = new ArrayList<>();
        for (int start = from; start < to; ) {
            int comma = find(start, to, ",");
            items.add(new Range(start, comma));
            start = comma + 1;
        }
        return items;
    }
}
