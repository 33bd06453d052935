package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.relocation.Tables;
import io.howdah.coordinator.sql.Syntax;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.Optional;

/** Commands that act on tables' rows wherever those are, and leave the schema as it is. */
final class Maintenance {
    private static final String EXCLUSIVELY_LOCKED = """
            c.oid = ANY (ARRAY(SELECT relation FROM howdah.locked_relation WHERE mode = 'AccessExclusiveLock'))
            AND p.kind IS NOT NULL
            """;

    private final Transaction transaction;
    private final Tokens statement;

    Maintenance(Transaction transaction, Tokens statement) {
        this.transaction = transaction;
        this.statement = statement;
    }

    /** Whether PostgreSQL refuses this REINDEX or CLUSTER in a transaction block, whatever it is for. */
    static boolean rebuildsOutside(Tokens statement) {
        int target = afterOptions(statement);
        return statement.contains("concurrently")
                || target == statement.size()
                || (statement.is(0, "reindex") && statement.isAny(target, "schema", "database", "system"));
    }

    void truncate() {
        transaction.wrote(Server.CATALOG);
        WorkerLocks locks = new WorkerLocks(transaction, Syntax.names(statement));
        transaction.execute(Server.CATALOG, maintaining(statement.sql()));
        // CASCADE may lead from a local table to others.
        List<Table> locked = new Tables(transaction).where(EXCLUSIVELY_LOCKED);
        for (Table table : locked) {
            if (table.isForeign() && Syntax.names(statement).contains(table.label())) {
                throw SqlError.unsupported(
                        "cannot truncate foreign table \"" + table.label() + "\"", "Write to its segments directly.");
            }
        }
        if (locked.isEmpty()) {
            return;
        }
        transaction.layout().catchUp();
        Tokens keepingSequences = statement;
        int restart = statement.find(0, statement.size(), "restart", "identity");
        if (restart < statement.size()) {
            keepingSequences = new Tokens(Syntax.without(statement, restart, restart + 2));
        }
        TableList.at(keepingSequences, Syntax.after(statement, 1, "table"), "continue", "cascade", "restrict")
                .without(transaction, Table::temporary)
                .ifPresent(sql -> {
                    locks.takeAsOnCatalog();
                    transaction.inParallel(transaction.workers(), worker -> {
                        transaction.wrote(worker);
                        transaction.execute(worker, maintaining(sql));
                        return true;
                    });
                });
    }

    private static String[] maintaining(String sql) {
        return new String[] {"SET LOCAL howdah.maintaining = on", sql, "SET LOCAL howdah.maintaining = off"};
    }

    void lock() {
        if (transaction.isSingle()) {
            // PostgreSQL refuses it there.
            transaction.executeOutside(List.of(Server.CATALOG), statement.sql());
        }
        // A look-up would take the transaction's snapshot, which LOCK is often there to come before.
        if (transaction.characteristics().isolation().keepsSnapshot()
                && !transaction.session().hasTemporaryObjects()) {
            transaction.execute(Server.CATALOG, statement.sql());
            transaction.fences().lockOnWorkers(List.of(statement.sql()), List.of());
        } else if (transaction.characteristics().isolation().keepsSnapshot() || statement.contains("nowait")) {
            transaction.execute(Server.CATALOG, statement.sql());
            lockPlacedTables();
        } else {
            transaction.start();
            WorkerLocks.givingWay(transaction, statement, () -> {
                WorkerLocks locks = new WorkerLocks(transaction, Syntax.names(statement));
                transaction.execute(Server.CATALOG, statement.sql());
                locks.takeAsOnCatalog();
                return true;
            });
            lockPlacedTables();
        }
    }

    private void lockPlacedTables() {
        // If the look-up takes a snapshot, then every server's is taken with it.
        transaction.start();
        TableList.at(statement, Syntax.after(statement, 1, "table"), "in", "nowait")
                .without(transaction, table -> table.temporary() || (table.isTable() && table.isLocal()))
                .ifPresent(sql -> transaction.fences().lockOnWorkers(List.of(sql), List.of()));
    }

    void analyze() {
        onAllServers(false);
        // New statistics call for new plans. Elsewhere raising the version could fail, and plans age out anyway.
        if (!transaction.characteristics().readOnly()
                && !transaction.characteristics().isolation().keepsSnapshot()
                && withoutCatalogOnly().isPresent()) {
            transaction.changesSchema();
        }
    }

    void vacuum() {
        transaction.requireWritable("VACUUM");
        onAllServers(true);
    }

    void rebuild() {
        transaction.requireWritable(statement.is(0, "reindex") ? "REINDEX" : "CLUSTER");
        onAllServers(rebuildsOutside(statement));
    }

    /** A lone statement runs outside a transaction, where PostgreSQL lets go of each table when it is done with it. */
    private void onAllServers(boolean mustBeOutside) {
        Optional<String> onWorkers = withoutCatalogOnly();
        if (mustBeOutside
                || (transaction.isSingle()
                        && !transaction.characteristics().isolation().keepsSnapshot())) {
            transaction.executeOutside(List.of(Server.CATALOG), statement.sql());
            onWorkers.ifPresent(sql -> transaction.executeOutside(transaction.workers(), sql));
            return;
        }
        transaction.wrote(Server.CATALOG);
        transaction.execute(Server.CATALOG, statement.sql());
        onWorkers.ifPresent(sql -> {
            transaction.workers().forEach(transaction::wrote);
            transaction.callAll(transaction.workers(), worker -> List.of(Steps.execute(sql)));
        });
    }

    private Optional<String> withoutCatalogOnly() {
        int list = afterOptions(statement);
        if (statement.is(0, "reindex")) {
            list = statement.isAny(list, "table", "index")
                    ? Syntax.after(statement, list + 1, "concurrently")
                    : statement.size();
        }
        TableList tables = TableList.at(statement, list, "using", "on");
        return transaction.inspect(
                () -> tables.without(transaction, table -> table.temporary() || (table.isTable() && table.isLocal())));
    }

    private static int afterOptions(Tokens statement) {
        int at = statement.is(1, "(") ? Math.min(statement.skip(1), statement.size()) : 1;
        while (statement.isAny(at, "full", "freeze", "verbose", "analyze", "analyse")) {
            at++;
        }
        return at;
    }
}
