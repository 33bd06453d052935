package io.howdah.coordinator.execution;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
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
        StringBuilder sql = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.kind(i) == TokenKind.PARAMETER) {
                int place = Integer.parseInt(tokens.text(i).substring(1)) - 1;
                sql.append("(" + Quote.literal(values.texts().get(place)) + "::"
                        + prepared.parameters().get(place).sql() + ")");
            } else {
                sql.append(tokens.text(i));
            }
            sql.append(tokens.sql(), tokens.end(i), tokens.start(i + 1));
        }
        return TaskSql.of(sql.toString(), List.of());
    }

    /** The user's own words. */
    public TaskSql text() {
        TaskSql sql = values.forCatalog(command.isEmpty() ? tokens.sql() : command + tokens.sql());
        return repeats ? sql.prepared(run.transaction().links().session().meaning(run.schemaVersion())) : sql;
    }
}
