package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.format.Notice;
import io.howdah.coordinator.frontend.rest.format.StatementOutcome;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/** The shapes, for the API's description, of replies that are streamed and so are never objects. */
final class Replies {
    private Replies() {}

    record Results(List<Result> results) {}

    record Result(
            List<Column> columns,
            List<List<Object>> rows,

            @Schema(description = "Rows returned or, for a statement with no result, changed.")
            long rowCount,

            @Schema(description = "As PostgreSQL gives it, such as INSERT 0 2.")
            String commandTag,

            @Schema(description = "The notices and warnings that the statements raised.")
            List<Notice> notices,

            Stats stats,

            @Schema(description = "If they were asked for.") List<StatementOutcome> outcomes,

            Problem error) {}

    record Column(
            String name,
            @Schema(description = "As in pg_type.typname.") String type) {}

    record Stats(
            @Schema(description = "Workers that ran a task.")
            int workers,

            @Schema(description = "The plan's statements that ran on workers and segments.")
            int tasks,

            @Schema(description = "Rows that workers sent to the coordinator or the catalog.")
            long rowsToCoordinator,

            @Schema(description = "Rows sent to workers as a stage's input.")
            long rowsShuffled,

            @Schema(allowableValues = {"streaming", "eager", "none"})
            String merge,

            @Schema(description = "Foreign segments read.") int segments,
            long rowsFromSegments) {}

    @Schema(
            description = "An error, as in RFC 9457.",
            requiredProperties = {"status", "detail", "sqlState"})
    record Problem(
            String title,
            int status,
            @Schema(description = "PostgreSQL's message.") String detail,

            @Schema(description = "0A000 means not supported, and the hint says what to do.")
            String sqlState,

            String hint,

            @Schema(description = "The place in the SQL, in characters from 1.")
            int position,

            String constraint,
            String table,
            String column,
            @Schema(description = "PostgreSQL's detail.") String errorDetail,
            @Schema(description = "The server that failed.") String node,

            @Schema(description = "In a batch: the statement that failed, from 0.")
            int statementIndex,

            @Schema(description = "In a load: the file's line, from 1.")
            long line,

            @Schema(description = "If they were asked for: those of the statements that began.")
            List<StatementOutcome> outcomes) {}
}
