package io.howdah.sql.statement;

import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A statement with some of its literals turned into further parameters, so that statements that differ only in a key
 * share a plan. Only a literal that is compared, added or inserted qualifies: elsewhere, as in GROUP BY, it may mean
 * something that a parameter does not.
 *
 * @param types the OID of each such parameter, or 0 where PostgreSQL infers it, as it does for a string
 */
public record ParameterizedSql(String sql, List<Integer> types, List<String> values) {

    private static final int MOST_LITERALS = 500;
    private static final int LONGEST_CLOCK_TEXT = 100;
    private static final int INT4 = 23;
    private static final int INT8 = 20;
    private static final int NUMERIC = 1700;
    private static final Pattern PLAIN_NUMBER = Pattern.compile("[0-9]{1,40}([.][0-9]{1,40})?");

    private enum Clause {
        OTHER,
        CONDITION,
        VALUES,
        ROW
    }

    public static ParameterizedSql asWritten(Tokens tokens) {
        return new ParameterizedSql(tokens.sql(), List.of(), List.of());
    }

    /** @param given how many parameters the statement has of its own */
    static ParameterizedSql of(Tokens tokens, int given) {
        StringBuilder sql = new StringBuilder();
        List<Integer> types = new ArrayList<>();
        List<String> values = new ArrayList<>();
        Deque<Clause> outer = new ArrayDeque<>();
        Clause clause = Clause.OTHER;
        int copied = 0;
        // A partial index is chosen for ON CONFLICT by its predicate's constants.
        for (int i = 0; i < tokens.size() && !tokens.matches(i, "on", "conflict"); i++) {
            TokenKind kind = tokens.kind(i);
            if (tokens.isAny(i, "(", "[")) {
                outer.push(clause);
                clause = clause == Clause.VALUES ? Clause.ROW : clause == Clause.ROW ? Clause.OTHER : clause;
            } else if (tokens.isAny(i, ")", "]") && !outer.isEmpty()) {
                clause = outer.pop();
            } else if (kind == TokenKind.WORD) {
                clause = after(tokens, i, clause);
            } else if (kind == TokenKind.STRING
                    || (kind == TokenKind.NUMBER
                            && PLAIN_NUMBER.matcher(tokens.text(i)).matches())) {
                int first = kind == TokenKind.NUMBER && tokens.is(i - 1, "-") && tokens.isAny(i - 2, "=", "(", ",")
                        ? i - 1
                        : i;
                if (qualifies(tokens, first, i, clause)) {
                    if (values.size() == MOST_LITERALS) {
                        return asWritten(tokens);
                    }
                    values.add(kind == TokenKind.STRING ? tokens.string(i) : (first < i ? "-" : "") + tokens.text(i));
                    types.add(kind == TokenKind.STRING ? 0 : numberType(values.getLast()));
                    sql.append(tokens.sql(), copied, tokens.start(first))
                            .append(" $")
                            .append(given + values.size())
                            .append(' ');
                    copied = tokens.end(i);
                }
            }
        }
        return new ParameterizedSql(
                sql.append(tokens.sql(), copied, tokens.sql().length()).toString(), types, values);
    }

    private static Clause after(Tokens tokens, int word, Clause clause) {
        if (tokens.isAny(word, "where", "on", "set")) {
            return Clause.CONDITION;
        }
        if (tokens.is(word, "values")) {
            return Clause.VALUES;
        }
        boolean ends = clause == Clause.VALUES
                || tokens.isAny(
                        word, "select", "group", "order", "having", "window", "returning", "limit", "offset", "fetch");
        return ends ? Clause.OTHER : clause;
    }

    private static boolean qualifies(Tokens tokens, int first, int last, Clause clause) {
        if (clause == Clause.ROW) {
            return tokens.isAny(first - 1, "(", ",") && tokens.isAny(last + 1, ")", ",");
        }
        boolean operand = tokens.isAny(first - 1, "=", "<", ">", "<=", ">=")
                || (tokens.isAny(first - 1, "+", "-")
                        && tokens.kind(last) == TokenKind.NUMBER
                        && tokens.isName(first - 2));
        boolean whole = tokens.kind(last + 1) == TokenKind.NONE
                || tokens.isAny(
                        last + 1,
                        ")",
                        ",",
                        "and",
                        "or",
                        "where",
                        "from",
                        "order",
                        "group",
                        "limit",
                        "for",
                        "returning");
        return clause == Clause.CONDITION && operand && whole;
    }

    private static int numberType(String number) {
        if (number.contains(".")) {
            return NUMERIC;
        }
        int bits = new BigInteger(number).bitLength();
        return bits < Integer.SIZE ? INT4 : bits < Long.SIZE ? INT8 : NUMERIC;
    }

    static boolean readsClock(Tokens tokens) {
        for (int i = 0; i < tokens.size(); i++) {
            if ((tokens.kind(i) == TokenKind.STRING || tokens.kind(i) == TokenKind.SPECIAL_STRING)
                    && tokens.end(i) - tokens.start(i) < LONGEST_CLOCK_TEXT
                    && ClockNames.WORD.matcher(tokens.text(i)).find()) {
                return true;
            }
        }
        return false;
    }
}
