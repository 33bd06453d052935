package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.transit.Ghosts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One DDL statement's way through the cluster. The caller runs it on the catalog; then it is checked, runs on the
 * workers, and what it touched is reconciled.
 */
public final class SchemaChange {
    private static final String LOCKED = """
            c.oid = ANY (ARRAY(SELECT relation FROM howdah.locked_relation))
            AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND howdah.actor(c.relowner) <> ''
            -- The table of a materialized view that has been dropped is about to go too.
            AND c.oid NOT IN (SELECT storage FROM howdah.placed_view WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = view))
            """;
    /** Locks add up over a transaction, and its earlier statements' tables need no second look. */
    private static final String NAMED = """
            AND (c.relname = ANY ($1::name[]) OR c.relispartition AND EXISTS (
                SELECT FROM pg_partition_ancestors(c.oid) JOIN pg_catalog.pg_class a ON a.oid = relid
                WHERE a.relname = ANY ($1::name[])))
            """;

    private final Transaction transaction;
    private final Tokens statement;
    private final Set<String> names;
    private final WorkerLocks locks;
    private List<Table> touched = List.of();

    /** Comes before the statement runs on the catalog. */
    public SchemaChange(Transaction transaction, Tokens statement) {
        this.transaction = transaction;
        this.statement = statement;
        this.names = Syntax.names(statement);
        if (statement.contains("trigger") || statement.contains("policy")) {
            refuseReservedNames();
        }
        this.locks = new WorkerLocks(transaction, names);
        transaction.links().declare(Server.CATALOG, ServerEffects.WRITES);
        Ghosts.clearFor(transaction, statement);
    }

    /** Runs a statement that is the same text everywhere. */
    public static void everywhere(Transaction transaction, Tokens statement) {
        SchemaChange change = new SchemaChange(transaction, statement);
        transaction.links().execute(Server.CATALOG, statement.sql());
        change.finish(List.of(statement.sql()));
    }

    /** Does all that comes after the catalog. */
    public void finish(List<String> onWorkers) {
        finish(onWorkers, () -> {});
    }

    /** @param onAll what comes once every server has run the statement */
    public void finish(List<String> onWorkers, Runnable onAll) {
        check();
        onWorkers(onWorkers);
        onAll.run();
        reconcile();
    }

    /** Refuses what the workers could not uphold. */
    void check() {

        Tables tables = new Tables(transaction.links());
        touched = dropsDependents() ? tables.where(LOCKED) : tables.where(LOCKED + NAMED, Quote.array(names));
        new Reconciler(transaction).check(touched);
        transaction.schema().change();

        locks.takeAsOnCatalog();
    }

    void onWorkers(List<String> statements) {
        transaction
                .links()
                .callAll(
                        transaction.links().workers(),
                        worker -> statements.stream().map(Op::execute).toList());
    }

    void reconcile() {
        new Reconciler(transaction).reconcile(touched);
    }

    void reconcileUnfilled() {
        new Reconciler(transaction).reconcileUnfilled(touched);
    }

    private boolean dropsDependents() {
        return statement.is(1, "owned")
                || IntStream.range(0, statement.size())
                        .anyMatch(i -> statement.is(i, "cascade") && !statement.is(i - 2, "on"));
    }

    private void refuseReservedNames() {
        for (int i = 0; i < statement.size(); i++) {
            int name = Syntax.after(statement, i + 1, "if", "exists");
            boolean defined = statement.isAny(i, "trigger", "policy") || statement.matches(i - 1, "rename", "to");
            if (defined && statement.isName(name) && statement.name(name).startsWith(Guards.PREFIX)) {
                throw new SqlError(SqlState.RESERVED_NAME, "the name \"" + statement.name(name) + "\" is reserved")
                        .withHint("Triggers and policies whose names start with howdah_ are Howdah's own.");
            }
        }
    }
}
