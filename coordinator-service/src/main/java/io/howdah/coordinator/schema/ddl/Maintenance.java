package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.NamedTables;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.foreign.SegmentStatistics;
import io.howdah.coordinator.schema.key.ClaimTables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.Syntax;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;
import java.util.Optional;

/** Commands that act on tables' rows wherever those are, and leave the schema as it is. */
public final class Maintenance {
    private static final String EXCLUSIVELY_LOCKED = """
            c.oid = ANY (ARRAY(SELECT relation FROM howdah.locked_relation WHERE mode = 'AccessExclusiveLock'))
            AND p.kind IS NOT NULL
            """;

    private final Transaction transaction;
    private final Links links;
    private final Tokens statement;

    Maintenance(Transaction transaction, Tokens statement) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.statement = statement;
    }

    void truncate() {
        WorkerLocks locks = new WorkerLocks(transaction, Syntax.names(statement));
        links.execute(Server.CATALOG, maintaining(statement.sql()));
        // CASCADE may lead from a local table to others.
        List<Table> locked = new Tables(links).where(EXCLUSIVELY_LOCKED);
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
                .without(links, Table::temporary)
                .ifPresent(sql -> {
                    locks.takeAsOnCatalog();
                    links.inParallel(links.workers(), worker -> {
                        links.declare(worker, ServerEffects.WRITES);
                        links.execute(worker, maintaining(sql));
                        return true;
                    });
                });
        new ClaimTables(transaction)
                .truncate(new Tables(links)
                        .where("c.oid = ANY ($1::text[]::regclass[])", Quote.array(NamedTables.of(links, statement))));
    }

    /** The statement, between those that let it past Howdah's guards. */
    public static String[] maintaining(String sql) {
        return new String[] {"SET LOCAL howdah.maintaining = on", sql, "SET LOCAL howdah.maintaining = off"};
    }

    void lock() {
        if (transaction.isSingle()) {
            // PostgreSQL refuses it there.
            links.executeOutside(List.of(Server.CATALOG), statement.sql());
        }
        // A look-up would take the transaction's snapshot, which LOCK is often there to come before.
        if (links.characteristics().isolation().keepsSnapshot()
                && !links.session().hasTemporaryObjects()) {
            links.execute(Server.CATALOG, statement.sql());
            transaction.fences().lockOnWorkers(statement.sql());
        } else if (links.characteristics().isolation().keepsSnapshot() || statement.contains("nowait")) {
            links.execute(Server.CATALOG, statement.sql());
            lockPlacedTables();
        } else {
            transaction.start();
            WorkerLocks.givingWay(transaction, statement, () -> {
                WorkerLocks locks = new WorkerLocks(transaction, Syntax.names(statement));
                links.execute(Server.CATALOG, statement.sql());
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
                .without(links, table -> table.temporary() || (table.isTable() && table.isLocal()))
                .ifPresent(transaction.fences()::lockOnWorkers);
    }

    void analyze() {
        onAllServers(false);
        if (!links.characteristics().readOnly()) {
            TableList named = TableList.at(statement, Classifier.afterOptions(statement));
            new SegmentStatistics(links)
                    .gather(named.tables(links).stream()
                            .filter(Table::isForeign)
                            .toList());
        }
        // New statistics call for new plans. Elsewhere raising the version could fail, and plans age out anyway.
        if (!links.characteristics().readOnly()
                && !links.characteristics().isolation().keepsSnapshot()
                && withoutCatalogOnly().isPresent()) {
            transaction.schema().change();
        }
    }

    /** VACUUM, REINDEX or CLUSTER. */
    void rebuild(TypedStatement.Ddl command) {
        links.characteristics().requireWritable(command.tag());
        onAllServers(command.outsideTransaction());
    }

    /** A lone statement runs outside a transaction, where PostgreSQL lets go of each table when it is done with it. */
    private void onAllServers(boolean mustBeOutside) {
        // CLUSTER names an index too.
        String sql = statement.is(0, "cluster") ? statement.sql() : links.inspect(() -> listed().withStorage(links));
        new Maintenance(transaction, new Tokens(sql)).runEverywhere(mustBeOutside);
    }

    private void runEverywhere(boolean mustBeOutside) {
        Optional<String> onWorkers = withoutCatalogOnly();
        if (mustBeOutside
                || (transaction.isSingle()
                        && !links.characteristics().isolation().keepsSnapshot())) {
            links.executeOutside(List.of(Server.CATALOG), statement.sql());
            onWorkers.ifPresent(sql -> links.executeOutside(links.workers(), sql));
            return;
        }
        links.declare(Server.CATALOG, ServerEffects.WRITES);
        links.execute(Server.CATALOG, statement.sql());
        onWorkers.ifPresent(sql -> {
            links.declare(links.workers(), ServerEffects.WRITES);
            links.callAll(links.workers(), worker -> List.of(Op.execute(sql)));
        });
    }

    private TableList listed() {
        int list = Classifier.afterOptions(statement);
        if (statement.is(0, "reindex")) {
            list = statement.isAny(list, "table", "index")
                    ? Syntax.after(statement, list + 1, "concurrently")
                    : statement.size();
        }
        return TableList.at(statement, list, "using", "on");
    }

    private Optional<String> withoutCatalogOnly() {
        return links.inspect(
                () -> listed().without(links, table -> table.temporary() || (table.isTable() && table.isLocal())));
    }
}
