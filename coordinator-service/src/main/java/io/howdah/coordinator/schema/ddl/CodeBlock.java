package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.routine.WorkerSettings;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.placement.RowMover;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * DO and CALL, which run on the catalog. One that changed the schema runs on the workers too, and stands only if it
 * left them with the same schema and changed none of their rows.
 */
final class CodeBlock {
    private static final String WRITES = """
            SELECT schemaname, relname, n_tup_ins + n_tup_upd + n_tup_del FROM pg_catalog.pg_stat_xact_user_tables
            WHERE n_tup_ins + n_tup_upd + n_tup_del > 0 AND schemaname !~ '^(howdah|howdah_scratch|pg_temp.*)$'
            """;
    private static final String LOCKED = """
            SELECT array_agg(DISTINCT format('%I.%I', nspname, relname)) FROM howdah.locked_relation
            JOIN pg_catalog.pg_class c ON c.oid = relation JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND pg_has_role(relowner, 'USAGE')
            """;

    private static final String EXISTING =
            "SELECT array_agg(attname) FROM pg_catalog.pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0";

    private final Transaction transaction;
    private final Links links;
    private final Tokens statement;
    private final TypedValues parameters;

    CodeBlock(Transaction transaction, Tokens statement, TypedValues parameters) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.statement = statement;
        this.parameters = parameters;
    }

    Result run(CodeWatch userCode) {
        CodeWatch.Watch watch = userCode.watch(transaction);
        WorkerSettings.noteComputedNames(links, statement);
        Answer reply = links.call(Server.CATALOG, List.of(Op.query(parameters.forCatalog(statement.sql()))));
        if (watch.settle(statement.sql())) {
            replay();
        }
        return reply.returnsRows() ? ResultTypes.result(links, reply) : Result.none();
    }

    private void replay() {
        SchemaChange change = new SchemaChange(transaction, statement);
        List<Table> touched = change.check();
        touched.stream().filter(Table::isSharded).forEach(this::refuseComputedColumns);
        links.declare(links.workers(), ServerEffects.RUNS_CODE);
        links.inParallel(links.workers(), worker -> replayOn(worker, touched)).stream()
                .flatMap(List::stream)
                .distinct()
                .forEach(filled -> new RowMover(links, filled).deleteFrom(links.workers()));
        if (!Fingerprint.matchesWorkers(links)) {
            throw refusal().withDetail("It left the workers with a different schema.");
        }
        new Guards(links, changedOnlyOnWorkers(touched)).restore();
        change.reconcile();
        // A new column's default, or a USING clause, may have given each server other values.
        for (Table table : touched.stream().filter(Table::isReference).toList()) {
            StoredRows.requireAllVisible(links, table);
            RowMover rows = new RowMover(links, table);
            rows.deleteFrom(links.workers());
            rows.copyTo(links.workers());
        }
    }

    /** Code that goes through a table's policies or triggers finds Howdah's on a worker, where the catalog has none. */
    private List<Table> changedOnlyOnWorkers(List<Table> touched) {
        List<String> locked = links.inParallel(links.workers(), worker -> links.fixedQuery(worker, LOCKED)).stream()
                .flatMap(rows -> rows.getFirst().list(0).stream())
                .toList();
        return new Tables(links)
                .where(
                        "c.oid = ANY (ARRAY(SELECT to_regclass(unnest($1::text[]))::oid)) AND c.oid <> ALL ($2)",
                        Quote.array(locked),
                        Tables.ids(touched));
    }

    /** Returns the new tables that it has put rows in. It runs beside the other workers', and so must not use the catalog. */
    private List<Table> replayOn(Server worker, List<Table> touched) {
        Map<String, Long> before = writes(worker);
        try {
            links.call(worker, List.of(Op.query(parameters.forWorker(statement.sql()))));
        } catch (SqlError e) {
            boolean ofCode =
                    e.is(SqlState.FEATURE_NOT_SUPPORTED) || e.sqlState().matches("(42|P0|2200H|23503).*");
            throw ofCode ? refusal().withDetail(e.fields().message()) : e;
        }
        List<Table> filled = new ArrayList<>();
        writes(worker).forEach((name, count) -> {
            if (!count.equals(before.get(name))) {
                // Of local tables, only one that the block itself created has no seal yet.
                Table created = touched.stream()
                        .filter(table -> table.isLocal() && table.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> refusal().withDetail("It wrote rows of " + name + "."));
                filled.add(created);
            }
        });
        return filled;
    }

    /** Each worker would fill in a new column from its own clock and sequences. */
    private void refuseComputedColumns(Table table) {
        List<String> existing = links.query(links.workers().getFirst(), EXISTING, table.name())
                .getFirst()
                .list(0);
        boolean computed = NewColumn.except(links, table, existing).stream()
                .anyMatch(column -> !column.fill().canBeLeftToEachWorker());
        if (computed && !existing.isEmpty() && StoredRows.mayHaveRows(links, table)) {
            throw refusal().withDetail("It adds a column with a computed default to \"" + table.label() + "\".");
        }
    }

    private Map<String, Long> writes(Server worker) {
        Map<String, Long> writes = new HashMap<>();
        record Written(String schema, String table, long rows) {}
        for (Written row : Row.as(Written.class, links.fixedQuery(worker, WRITES))) {
            writes.put(Quote.name(row.schema, row.table), row.rows);
        }
        return writes;
    }

    private static SqlError refusal() {
        return SqlError.unsupported(
                "the workers cannot repeat this code's changes to the schema",
                "Keep DDL apart from code that reads or writes rows, or send the DDL by itself.");
    }
}
