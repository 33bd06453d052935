package io.howdah.coordinator.execution;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;

/**
 * A statement with its plan and its values.
 *
 * @param command what comes before the statement, such as EXPLAIN, if it is left to the catalog; or empty
 * @param repeats whether the same words are likely to come again, and will then mean the same
 */
public record BoundPlan(
        PreparedPlan prepared, PlanRun run, String command, Tokens tokens, TypedValues values, boolean repeats) {
    public BoundPlan within(String outer, List<ResultColumn> columns) {
        return new BoundPlan(
                new PreparedPlan(prepared.plan(), prepared.schemaVersion(), columns, prepared.parameters()),
                new PlanRun(run.transaction(), run.arguments(), run.schemaVersion(), false, run.tally()),
                outer + " ",
                tokens,
                values,
                false);
    }

    /** The user's own words, with constants for the parameters. */
    TaskSql textWithValues() {
        return TaskSql.of(
                command
                        + Syntax.withParameters(
                                tokens,
                                place -> "(" + Quote.literal(values.texts().get(place)) + "::"
                                        + prepared.parameters().get(place).sql() + ")"),
                List.of());
    }

    /** The user's own words. */
    public TaskSql text() {
        TaskSql sql = values.forCatalog(command.isEmpty() ? tokens.sql() : command + tokens.sql());
        return repeats ? sql.prepared(run.transaction().links().session().meaning(run.schemaVersion())) : sql;
    }
}
