package io.howdah.sql.statement;

import com.google.common.primitives.Ints;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntFunction;

/** Small readings of DDL. They never find fault: the catalog reports what is wrong with a statement. */
public final class Syntax {
    public static final int MOST_PARAMETERS = 65_535;

    private Syntax() {}

    /** The index after these keywords if they come at {@code at}, or else {@code at}. */
    public static int after(Tokens tokens, int at, String... words) {
        return tokens.matches(at, words) ? at + words.length : at;
    }

    /** The index after the possibly qualified name at {@code at}, or else {@code at}. */
    public static int afterName(Tokens tokens, int at) {
        int end = tokens.isName(at) ? at + 1 : at;
        while (end > at && tokens.is(end, ".") && tokens.isName(end + 1)) {
            end += 2;
        }
        return end;
    }

    /** The possibly qualified name at {@code at}, without the comments that may stand between its parts. */
    public static String name(Tokens tokens, int at) {
        StringBuilder name = new StringBuilder();
        for (int i = at, end = afterName(tokens, at); i < end; i++) {
            name.append(tokens.text(i));
        }
        return name.toString();
    }

    /** The highest parameter number in the statement, of those that a statement can have. */
    public static int parameterCount(Tokens tokens) {
        int highest = 0;
        for (int i = 0; i < tokens.size(); i++) {
            highest = Math.max(highest, parameterNumber(tokens, i));
        }
        return highest;
    }

    /** 0 unless the token is a parameter that a statement can have. */
    static int parameterNumber(Tokens tokens, int i) {
        Integer number = tokens.kind(i) == TokenKind.PARAMETER
                ? Ints.tryParse(tokens.text(i).substring(1))
                : null;
        return number == null || number > MOST_PARAMETERS ? 0 : number;
    }

    /** Every identifier, and every keyword too. */
    public static Set<String> names(Tokens tokens) {
        Set<String> names = new LinkedHashSet<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.isName(i)) {
                names.add(tokens.name(i));
            }
        }
        return names;
    }

    /** Whether a name is written with Unicode escapes, and so is not among {@link #names} as PostgreSQL reads it. */
    public static boolean hasEscapedName(Tokens tokens) {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.kind(i) == TokenKind.QUOTED_NAME && !tokens.text(i).startsWith("\"")) {
                return true;
            }
        }
        return false;
    }

    /** The text with blanks for some tokens, so that positions in errors stay right. */
    public static String without(Tokens tokens, int from, int to) {
        String sql = tokens.sql();
        int length = sql.codePointCount(tokens.start(from), tokens.end(to - 1));
        return sql.substring(0, tokens.start(from)) + " ".repeat(length) + sql.substring(tokens.end(to - 1));
    }

    /** The statement with SQL in place of each parameter, by its place counted from 0. */
    public static String withParameters(Tokens tokens, IntFunction<String> value) {
        StringBuilder sql = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            int number = parameterNumber(tokens, i);
            sql.append(number == 0 ? tokens.text(i) : value.apply(number - 1))
                    .append(tokens.sql(), tokens.end(i), tokens.start(i + 1));
        }
        return sql.toString();
    }
}
