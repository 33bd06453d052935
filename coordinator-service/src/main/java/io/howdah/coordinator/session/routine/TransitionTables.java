package io.howdah.coordinator.session.routine;

import io.howdah.model.Quote;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The transition tables of one call of a trigger. A WITH query stands for each, and hides a table of its name likewise.
 *
 * <pre>
 * SELECT count(*) FROM gone   becomes   WITH gone AS NOT MATERIALIZED (SELECT * FROM unnest($1)) SELECT count(*) FROM gone
 * </pre>
 *
 * @param arrays the rows of each, by its name
 */
record TransitionTables(Map<String, Value> arrays) {
    static final TransitionTables NONE = new TransitionTables(Map.of());

    /** Clear of the numbers that EXECUTE gives to its arguments. */
    private static final int FIRST_PARAMETER = 60_000;

    private static final String[] QUERIES = {"with", "select", "insert", "update", "delete", "merge", "values", "table"
    };

    /** Declares in the scope the parameters that the new text has. */
    String addTo(Tokens statement, Namespace scope) {
        Set<String> names = Syntax.names(statement);
        StringJoiner queries = new StringJoiner(", ");
        int number = FIRST_PARAMETER;
        for (Map.Entry<String, Value> table : arrays.entrySet()) {
            String parameter = "$" + number++;
            if (names.contains(table.getKey())) {
                refuseWrites(statement, table.getKey());
                scope.declare(
                                        parameter,
                                        new Variable(parameter, table.getValue().type(), false))
                                .value =
                        table.getValue();
                queries.add("%s AS NOT MATERIALIZED (SELECT * FROM pg_catalog.unnest(%s))"
                        .formatted(Quote.name(table.getKey()), parameter));
            }
        }
        int start = statement.isAny(0, "create", "explain") ? afterCommand(statement) : 0;
        if (queries.length() == 0 || !(statement.isAny(start, QUERIES) || statement.is(start, "("))) {
            return statement.sql();
        }
        boolean hasWith = statement.is(start, "with");
        int at = statement.start(hasWith ? Syntax.after(statement, start + 1, "recursive") : start);
        return statement.sql().substring(0, at)
                + (hasWith ? " " + queries + ", " : " WITH " + queries + " ")
                + statement.sql().substring(at);
    }

    private static int afterCommand(Tokens statement) {
        int at = statement.is(0, "create") ? statement.find(0, statement.size(), "as") + 1 : 1;
        while (statement.is(0, "explain") && at < statement.size() && !statement.isAny(at, QUERIES)) {
            at = statement.skip(at);
        }
        return at;
    }

    private static void refuseWrites(Tokens statement, String name) {
        for (int i = 1; i < statement.size(); i++) {
            boolean isTarget = statement.isAny(i - 1, "into", "update") || statement.matches(i - 2, "delete", "from");
            if (isTarget && statement.isName(i) && statement.name(i).equals(name) && !statement.is(i + 1, ".")) {
                throw Raising.asPostgres(
                        SqlState.FEATURE_NOT_SUPPORTED,
                        "relation \"" + name + "\" cannot be the target of a modifying statement");
            }
        }
    }
}
