package io.howdah.coordinator.executor;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.transaction.TaskSql;
import io.howdah.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement with its plan and its values.
 *
 * @param command what comes before the statement, such as EXPLAIN, if it is left to the catalog; or empty
 * @param types the OID that the user gave for each parameter, or 0
 */
public record Bound(
        Prepared prepared, Run run, String command, Tokens tokens, List<@Nullable String> values, List<Integer> types) {
    public Bound within(String outer, List<ResultColumn> columns) {
        return new Bound(
                new Prepared(prepared.plan(), prepared.schemaVersion(), columns, prepared.parameters()),
                new Run(run.transaction(), run.arguments(), run.schemaVersion(), false, run.tally()),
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
