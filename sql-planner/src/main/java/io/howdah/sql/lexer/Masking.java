package io.howdah.sql.lexer;

import com.google.common.base.CharMatcher;

/** Makes SQL fit for a log. */
public final class Masking {
    private static final int LONGEST = 2000;

    private Masking() {}

    /** The statement's start, on one line, without its comments and with {@code ?} for each constant. */
    public static String mask(String sql) {
        StringBuilder masked = new StringBuilder();
        Lexer lexer = new Lexer(sql);
        int end = 0;
        for (TokenKind kind = lexer.next(); kind != TokenKind.NONE && masked.length() <= LONGEST; kind = lexer.next()) {
            if (lexer.start() > end && !masked.isEmpty()) {
                masked.append(' ');
            }
            end = lexer.end();
            switch (kind) {
                case STRING, SPECIAL_STRING, NUMBER, UNTERMINATED -> masked.append('?');
                default -> masked.append(sql, lexer.start(), Math.min(end, lexer.start() + LONGEST + 1));
            }
        }
        String start = masked.length() > LONGEST ? masked.substring(0, LONGEST) + "..." : masked.toString();
        // A quoted name may hold a line break, and so what looks like another entry.
        return CharMatcher.javaIsoControl().replaceFrom(start, ' ');
    }
}
