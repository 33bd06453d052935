package io.howdah.sql.lexer;

/** The kinds of token in PostgreSQL's SQL. Comments and white space make none. */
public enum TokenKind {
    /** A keyword or an unquoted identifier. */
    WORD,
    QUOTED_NAME,
    /** A constant in plain single quotes. */
    STRING,
    /** A constant in dollar quotes, or with a prefix such as E. */
    SPECIAL_STRING,
    NUMBER,
    PARAMETER,
    OPERATOR,
    /** A bracket, comma, semicolon, dot, colon or {@code ::}. */
    PUNCTUATION,
    /** A quote or comment that the text ends inside of. */
    UNTERMINATED,
    /** What lies before the first token and after the last. */
    NONE
}
