package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.foreign.ForeignTables;
import io.howdah.coordinator.schema.foreign.OptionList;
import io.howdah.coordinator.schema.foreign.SegmentHealth;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.FOREIGN)
@RestController
@RequestMapping(path = "/v1/foreign-tables", produces = APPLICATION_JSON_VALUE)
final class ForeignTableController {
    private final ForeignCalls calls;

    ForeignTableController(ForeignCalls calls) {
        this.calls = calls;
    }

    @Schema(
            requiredProperties = {"name", "columns", "server"},
            example = """
                    {"name": "sales", "server": "east",
                     "columns": [{"name": "id", "type": "int"}, {"name": "amount", "type": "numeric(8,2)"}]}""")
    record NewForeignTable(
            @Schema(defaultValue = "public") @Nullable String schema,
            @Schema(example = "sales") @Nullable String name,
            @Nullable List<@Nullable ForeignColumn> columns,

            @Schema(description = "What it reads while it has no segment.") @Nullable
            String server,

            @Schema(description = "On the segments, if it is not the same there.") @Nullable
            String schemaName,

            @Schema(description = "On the segments, if it is not the same there.") @Nullable
            String tableName) {}

    @Schema(requiredProperties = {"name", "type"})
    record ForeignColumn(
            @Nullable String name,
            @Schema(example = "numeric(8,2)") @Nullable String type,

            @Schema(description = "On the segments, if it is not the same there.") @Nullable
            String columnName) {}

    record ForeignTable(
            @Schema(example = "public") String schema,
            @Schema(example = "orders") String name,
            @Schema(example = "east") String server,

            @Schema(description = "The servers that it reads.", example = "[\"east\", \"west\"]")
            List<String> segments) {
        static ForeignTable of(ForeignTables.Definition table) {
            return new ForeignTable(table.schema(), table.name(), table.server(), table.segments());
        }
    }

    @Schema(requiredProperties = "server", example = "{\"server\": \"east\"}")
    record NewSegment(
            @Nullable String server,

            @Schema(description = "If it is not the foreign table's.") @Nullable
            String schemaName,

            @Schema(description = "If it is not the foreign table's.") @Nullable
            String tableName) {}

    record Segment(
            @Schema(example = "west") String server,
            @Schema(example = "public") String schemaName,
            @Schema(example = "orders") String tableName,

            @Schema(description = "False for the table's own server, which it reads while it has no segment.")
            boolean added,

            @Schema(
                    description = "Whether a worker could just now log in, and found the declared columns.",
                    example = "false")
            boolean healthy,

            @Schema(description = "Of the error that a query would fail with.", example = "08001") @Nullable
            String sqlState,

            @Schema(example = "the connection was refused") @Nullable
            String error) {

        static Segment of(ForeignTables.Segment segment, @Nullable SqlError error) {
            return new Segment(
                    segment.server(),
                    segment.schemaName(),
                    segment.tableName(),
                    segment.added(),
                    error == null,
                    error == null ? null : error.sqlState(),
                    error == null
                            ? null
                            : (error.getMessage() + ". " + error.fields().detail()).strip());
        }
    }

    @Operation(summary = "List the foreign tables")
    @GetMapping
    Items<ForeignTable> listForeignTables() {
        return new Items<>(calls.run(transaction -> new ForeignTables(transaction).list()).stream()
                .map(ForeignTable::of)
                .toList());
    }

    @Operation(summary = "Create a foreign table", description = "Needs the admin token.")
    @PostMapping(consumes = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    ForeignTable createForeignTable(@RequestBody NewForeignTable table) {
        String schema = Objects.requireNonNullElse(table.schema(), "public");
        String name = Require.field("name", table.name());
        String server = Require.field("server", table.server());
        List<ForeignTables.Column> columns = new ArrayList<>();
        for (ForeignColumn given : Require.field("columns", table.columns())) {
            ForeignColumn column = Require.field("columns[]", given);
            columns.add(new ForeignTables.Column(
                    Require.field("columns[].name", column.name()),
                    Require.field("columns[].type", column.type()),
                    OptionList.NONE.and("column_name", column.columnName())));
        }
        return calls.run(transaction -> {
            new ForeignTables(transaction)
                    .create(schema, name, columns, server, location(table.schemaName(), table.tableName()));
            return new ForeignTable(schema, name, server, List.of(server));
        });
    }

    @Operation(summary = "List a foreign table's segments", description = "Connects to each, to tell its health.")
    @GetMapping("/{table}/segments")
    Items<Segment> listSegments(@Parameter(example = "sales") @PathVariable String table) {
        return new Items<>(calls.runOnExisting(
                transaction -> segments(transaction, new ForeignTables(transaction).require(table), server -> true)));
    }

    @Operation(summary = "Add a segment", description = "It is added whatever its health. Needs the admin token.")
    @PostMapping(path = "/{table}/segments", consumes = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    Segment addSegment(@Parameter(example = "sales") @PathVariable String table, @RequestBody NewSegment segment) {
        String server = Require.field("server", segment.server());
        Table changed = calls.runOnExisting(transaction -> {
            ForeignTables tables = new ForeignTables(transaction);
            Table found = tables.require(table);
            tables.addSegment(found, server, location(segment.schemaName(), segment.tableName()));
            return found;
        });
        // Apart from the change, which must not hold its locks while a segment fails to answer.
        return calls.run(transaction -> segments(transaction, changed, server::equals)).stream()
                .findFirst()
                .orElseThrow(
                        () -> new SqlError(SqlState.SERIALIZATION_FAILURE, "the segment has just been dropped again"));
    }

    @Operation(summary = "Drop a segment", description = "Its server is not touched. Needs the admin token.")
    @DeleteMapping("/{table}/segments/{server}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void dropSegment(
            @Parameter(example = "sales") @PathVariable String table,
            @Parameter(example = "east") @PathVariable String server) {
        calls.runOnExisting(transaction -> {
            ForeignTables tables = new ForeignTables(transaction);
            tables.dropSegment(tables.require(table), server);
            return true;
        });
    }

    private static List<Segment> segments(Transaction transaction, Table table, Predicate<String> wanted) {
        List<ForeignTables.Segment> segments = new ForeignTables(transaction)
                .segments(table).stream()
                        .filter(segment -> wanted.test(segment.server()))
                        .toList();
        Map<String, SqlError> errors = SegmentHealth.check(transaction.links(), table, segments);
        return segments.stream()
                .map(segment -> Segment.of(segment, errors.get(segment.server())))
                .toList();
    }

    private static OptionList location(@Nullable String schemaName, @Nullable String tableName) {
        return OptionList.NONE.and("schema_name", schemaName).and("table_name", tableName);
    }
}
