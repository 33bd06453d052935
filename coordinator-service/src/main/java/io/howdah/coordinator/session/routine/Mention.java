package io.howdah.coordinator.session.routine;

import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A name in some SQL that may stand for a variable.
 *
 * @param to the token after it
 * @param spread whether {@code .*} follows, and is a part of it
 */
record Mention(int from, int to, Namespace.Found found, boolean spread) {
    private static final String[] LISTS = {"select", "returning"};
    private static final String[] CLAUSES =
            "from where group having order by limit offset union intersect except into set values window for using on"
                    .split(" ", -1);

    static List<Mention> in(Tokens sql, Namespace scope) {
        List<Mention> all = new ArrayList<>();
        for (int i = 0; i < sql.size(); i++) {
            if ((!sql.isName(i) && sql.kind(i) != TokenKind.PARAMETER) || sql.isAny(i - 1, ".", "::", "as")) {
                continue;
            }
            List<String> name = new ArrayList<>(List.of(sql.name(i)));
            int to = i + 1;
            for (; sql.is(to, ".") && sql.isName(to + 1); to += 2) {
                name.add(sql.name(to + 1));
            }
            boolean spread = sql.matches(to, ".", "*");
            Namespace.Found found = sql.isAny(to, "(", "=>", ":=") ? null : scope.find(name);
            if (found != null && (!spread || found.variable().type.isRow())) {
                all.add(new Mention(i, spread ? to + 2 : to, found, spread));
            }
        }
        return all;
    }

    Value value() {
        return found.variable().at(found.fields());
    }

    /** No column can have such a name. */
    boolean isCertain(Tokens sql) {
        return sql.kind(from) == TokenKind.PARAMETER || namesCursor(sql);
    }

    boolean namesCursor(Tokens sql) {
        return sql.matches(from - 2, "current", "of");
    }

    /** Whether {@code row.*} stands for the row's fields, as it does by itself in a list, and not for the row. */
    boolean givesFields(Tokens sql) {
        return spread
                && sql.isAny(from - 1, ",", "(", "select", "distinct", "returning")
                && (to == sql.size() || sql.isAny(to, ",", ")") || sql.isAny(to, CLAUSES))
                && !isArgument(sql);
    }

    private boolean isArgument(Tokens sql) {
        int open = from - 1;
        while (open >= 0 && sql.skip(open) <= from) {
            open--;
        }
        return sql.is(open, "(")
                && sql.isName(open - 1)
                && !sql.isAny(open - 1, "row", "values")
                && !sql.is(open + 1, "select");
    }

    /** Where the output ends that is named after it; -1 if there is none. */
    int endOfOutput(Tokens sql) {
        int end = to;
        while (sql.isAny(end, "[", "::")) {
            end = sql.is(end, "[") ? sql.skip(end) : Syntax.afterName(sql, end + 1);
            end = sql.is(end, "(") ? sql.skip(end) : end;
        }
        boolean isItem = sql.isAny(from - 1, ",", "select", "distinct", "returning")
                && (end == sql.size() || sql.isAny(end, ",", ")") || sql.isAny(end, CLAUSES));
        return isItem && !spread && sql.kind(from) != TokenKind.PARAMETER && sql.isAny(clause(sql), LISTS) ? end : -1;
    }

    /** Whether it may be an output's name in ORDER BY or GROUP BY, which goes before any other meaning. */
    boolean mayNameOutput(Tokens sql) {
        if (to != from + 1 || !sql.is(clause(sql), "by") || !sql.isAny(from - 1, "by", ",")) {
            return false;
        }
        return IntStream.range(0, from)
                .anyMatch(i -> sql.isAny(i + 1, ",", "from")
                        && (sql.is(i, "*") || (sql.isName(i) && sql.name(i).equals(sql.name(from)))));
    }

    /** The keyword, or else the bracket, that starts the list which it is in. */
    private int clause(Tokens sql) {
        int depth = 0;
        int at = from - 1;
        for (;
                at >= 0
                        && !(depth == 0
                                && (sql.isAny(at, "(", "[")
                                        || sql.isAny(at, LISTS)
                                        || (sql.isAny(at, CLAUSES) && !sql.is(at - 1, "distinct"))));
                at--) {
            depth += sql.isAny(at, ")", "]") ? 1 : sql.isAny(at, "(", "[") ? -1 : 0;
        }
        return at;
    }
}
