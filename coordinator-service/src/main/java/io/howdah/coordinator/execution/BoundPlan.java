package io.howdah.coordinator.execution;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.sql.lexer.Tokens;
import java.util.List;

/**
 * A statement with its plan and its values.
 *
 * @param command what comes before the statement, such as EXPLAIN, if it is left to the catalog; or empty
 *
 */
public record BoundPlan(PreparedPlan prepared, PlanRun run, String command, Tokens tokens, TypedValues values) {
    public BoundPlan within(String outer, List<ResultColumn> columns) {
        return new BoundPlan(
                new PreparedPlan(prepared.plan(), prepared.schemaVersion(), columns, prepared.parameters()),
                new PlanRun(run.transaction(), run.arguments(), run.schemaVersion(), false, run.tally()),
                outer + " ",
                tokens,
                values);
    }

    /** The user's own words. */
    public TaskSql text() {
        return values.forCatalog(command + tokens.sql());
    }
}
