package io.howdah.coordinator.execution;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.sql.lexer.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement with its plan and its values.
 *
 * @param command what comes before the statement, such as EXPLAIN, if it is left to the catalog; or empty
 * @param types the OID that the user gave for each parameter, or 0
 */
public record BoundPlan(
        PreparedPlan prepared,
        PlanRun run,
        String command,
        Tokens tokens,
        List<@Nullable String> values,
        List<Integer> types) {
    public BoundPlan within(String outer, List<ResultColumn> columns) {
        return new BoundPlan(
                new PreparedPlan(prepared.plan(), prepared.schemaVersion(), columns, prepared.parameters()),
                new PlanRun(run.transaction(), run.arguments(), run.schemaVersion(), false, run.tally()),
                outer + " ",
                tokens,
                values,
                types);
    }

    /** The user's own words. */
    public TaskSql text() {
        return TaskSql.of(command + tokens.sql(), values).typed(types);
    }
}
