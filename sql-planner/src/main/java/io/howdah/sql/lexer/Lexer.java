package io.howdah.sql.lexer;

/** Finds where each token ends, by PostgreSQL's rules. It judges nothing: PostgreSQL reports what is malformed. */
final class Lexer {
    private static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`?";

    private final String sql;
    private int start;
    private int at;

    Lexer(String sql) {
        this.sql = sql;
    }

    int start() {
        return start;
    }

    int end() {
        return at;
    }

    TokenKind next() {
        if (!skipBlanks()) {
            return TokenKind.UNTERMINATED;
        }
        start = at;
        if (at == sql.length()) {
            return TokenKind.NONE;
        }
        char c = peek(0);
        if (c == '\'') {
            return quoted('\'', false, TokenKind.STRING);
        }
        if (c == '"') {
            return quoted('"', false, TokenKind.QUOTED_NAME);
        }
        if (isDigit(c) || (c == '.' && isDigit(peek(1)))) {
            return number();
        }
        if (startsWord(c)) {
            return wordOrPrefixedQuote();
        }
        if (c == '$') {
            return dollar();
        }
        if (OPERATOR_CHARACTERS.indexOf(c) >= 0) {
            return operator();
        }
        at += c == ':' && (peek(1) == ':' || peek(1) == '=') ? 2 : 1;
        return TokenKind.PUNCTUATION;
    }

    /** Returns false if the text ends inside a comment. */
    private boolean skipBlanks() {
        while (at < sql.length()) {
            if (" \t\n\r\f\u000b".indexOf(peek(0)) >= 0) {
                at++;
            } else if (sql.startsWith("--", at)) {
                while (at < sql.length() && peek(0) != '\n' && peek(0) != '\r') {
                    at++;
                }
            } else if (!sql.startsWith("/*", at)) {
                break;
            } else if (!skipBlockComment()) {
                return false;
            }
        }
        return true;
    }

    private boolean skipBlockComment() {
        start = at;
        int depth = 0;
        do {
            int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        } while (depth > 0 && at < sql.length());
        return depth == 0;
    }

    private TokenKind quoted(char quote, boolean backslashEscapes, TokenKind kind) {
        for (at++; at < sql.length(); at++) {
            if ((backslashEscapes && peek(0) == '\\') || (peek(0) == quote && peek(1) == quote)) {
                at++;
            } else if (peek(0) == quote) {
                at++;
                if (!backslashEscapes || !continuesOnNextLine()) {
                    return kind;
                }
            }
        }
        at = sql.length();
        return TokenKind.UNTERMINATED;
    }

    /** An E string goes on, escapes and all, in a quote that opens a later line. If so, moves to that quote. */
    private boolean continuesOnNextLine() {
        int end = at;
        int tokenStart = start;
        boolean continues =
                skipBlanks() && peek(0) == '\'' && sql.substring(end, at).contains("\n");
        start = tokenStart;
        at = continues ? at : end;
        return continues;
    }

    private TokenKind wordOrPrefixedQuote() {
        char letter = Character.toLowerCase(peek(0));
        if (peek(1) == '\'' && "ebxn".indexOf(letter) >= 0) {
            at++;
            return quoted('\'', letter == 'e', TokenKind.SPECIAL_STRING);
        }
        if (letter == 'u' && peek(1) == '&' && (peek(2) == '\'' || peek(2) == '"')) {
            at += 2;
            return quoted(peek(0), false, peek(0) == '"' ? TokenKind.QUOTED_NAME : TokenKind.SPECIAL_STRING);
        }
        while (startsWord(peek(0)) || isDigit(peek(0)) || peek(0) == '$') {
            at++;
        }
        return TokenKind.WORD;
    }

    private TokenKind number() {
        boolean dotted = false;
        while (true) {
            char c = peek(0);
            if ((c == 'e' || c == 'E') && (peek(1) == '+' || peek(1) == '-') && isDigit(peek(2))) {
                at += 2;
            } else if (c == '.' && !dotted && peek(1) != '.') {
                dotted = true;
            } else if (!isDigit(c) && !startsWord(c)) {
                return TokenKind.NUMBER;
            }
            at++;
        }
    }

    private TokenKind dollar() {
        at++;
        if (isDigit(peek(0))) {
            while (isDigit(peek(0))) {
                at++;
            }
            return TokenKind.PARAMETER;
        }
        while (startsWord(peek(0)) || isDigit(peek(0))) {
            at++;
        }
        if (peek(0) != '$') {
            at = start + 1;
            return TokenKind.PUNCTUATION;
        }
        String tag = sql.substring(start, ++at);
        int closing = sql.indexOf(tag, at);
        at = closing < 0 ? sql.length() : closing + tag.length();
        return closing < 0 ? TokenKind.UNTERMINATED : TokenKind.SPECIAL_STRING;
    }

    private TokenKind operator() {
        boolean mayEndInSign = false;
        // PostgreSQL refuses an operator longer than a name, so the scan need go no further.
        while (at - start < 64
                && OPERATOR_CHARACTERS.indexOf(peek(0)) >= 0
                && !sql.startsWith("--", at)
                && !sql.startsWith("/*", at)) {
            mayEndInSign |= "~!@#%^&|`?".indexOf(peek(0)) >= 0;
            at++;
        }
        // So that =-1 is a comparison with a negative number.
        while (!mayEndInSign && at - start > 1 && (peek(-1) == '+' || peek(-1) == '-')) {
            at--;
        }
        return TokenKind.OPERATOR;
    }

    private char peek(int offset) {
        return at + offset < sql.length() ? sql.charAt(at + offset) : '\0';
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static boolean startsWord(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c >= 0x80;
    }
}
