package io.howdah.coordinator.write;

import io.howdah.coordinator.catalog.LiveCatalog;
import io.howdah.coordinator.catalog.SchemaFacts;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.reference.ReferenceChanges;
import io.howdah.coordinator.relocation.UnloggedTables;
import io.howdah.coordinator.routine.WorkerSettings;
import io.howdah.coordinator.schema.UserCode;
import io.howdah.coordinator.sql.Contents;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.sql.parser.StatementParser;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.GroupLock;
import io.howdah.model.Placement;
import io.howdah.model.Row;
import io.howdah.model.ShardLock;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.rpc.Failure;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Readies a table for code that adds rows to it without the planner, as the loader does. */
@Component
public final class TableWrites {
    private final ReferenceChanges referenceChanges;
    private final UserCode userCode;
    private final WorkerSettings workerSettings;

    /**
     * A table that is locked, so that its placement holds until the transaction ends.
     *
     * @param servers where its rows go
     * @param catalogDefaults the columns whose defaults only the catalog may evaluate
     * @param finish must run after the last row
     */
    public record Table(Relation relation, List<Server> servers, Set<String> catalogDefaults, Runnable finish) {}

    TableWrites(ReferenceChanges referenceChanges, UserCode userCode, WorkerSettings workerSettings) {
        this.workerSettings = workerSettings;
        this.referenceChanges = referenceChanges;
        this.userCode = userCode;
    }

    /** @param name as SQL spells it, with or without a schema */
    public Table open(Transaction transaction, String name) {
        transaction.requireWritable("COPY FROM");
        Row found = transaction.query(Server.CATALOG, """
                        SELECT n.nspname, c.relname, c.oid::pg_catalog.regclass, c.relkind IN ('r', 'p')
                        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                        WHERE c.oid = $1::pg_catalog.regclass
                        """, name).getFirst();
        if (found.flag(3)) {
            transaction.execute(Server.CATALOG, "LOCK " + found.text(2) + " IN ROW EXCLUSIVE MODE");
        }
        LiveCatalog catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
        Relation relation = catalog.relation(found.text(0), found.text(1));
        if (relation.placement() instanceof Placement.Sharded sharded) {
            // The map may change until the lock is had, so it is read again.
            transaction.execute(
                    Server.CATALOG,
                    ShardLock.anyShard(sharded.group().id()).forWriter(false).toArray(String[]::new));
            catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
            relation = catalog.relation(found.text(0), found.text(1));
        }
        return ready(transaction, catalog, relation);
    }

    private Table ready(Transaction transaction, LiveCatalog catalog, Relation relation) {
        Failure refusal = relation.restrictions().get(Relation.Operation.INSERT);
        if (refusal != null) {
            throw new SqlError(refusal);
        }
        UnloggedTables.requireWhole(transaction, relation.unlogged() ? List.of(relation.sql()) : List.of(), true);
        Set<String> catalogDefaults = relation.attributes().stream()
                .filter(column -> column.defaultSql() != null
                        && Contents.of(StatementParser.parseExpression(column.defaultSql(), catalog))
                                .needsCatalog())
                .map(Relation.Attribute::name)
                .collect(Collectors.toSet());
        List<Server> servers = List.of(Server.CATALOG);
        if (relation.placement() instanceof Placement.Sharded sharded) {
            servers =
                    sharded.group().shards().workers().stream().map(Server::new).toList();
            for (Server worker : servers) {
                transaction.later(
                        worker, Steps.execute(new GroupLock(sharded.group().id(), false).sql()));
                ShardLock.anyShard(sharded.group().id())
                        .forWriter(transaction.characteristics().isolation().keepsSnapshot())
                        .forEach(sql -> transaction.later(worker, Steps.execute(sql)));
            }
        }
        transaction.access(servers);
        servers.forEach(transaction::wrote);
        if (relation.hasTriggers()) {
            servers.forEach(transaction::ranUserCode);
        } else if (relation.clockUse() != Relation.ClockUse.NONE) {
            servers.forEach(transaction::showClock);
        }
        if (!catalogDefaults.isEmpty()) {
            transaction.ranUserCode(Server.CATALOG);
        }
        boolean runsUserCode = (relation.hasTriggers() && !relation.isSharded())
                || (catalog.hasVolatileFunctions() && (!relation.isSharded() || !catalogDefaults.isEmpty()));
        if (runsUserCode) {
            transaction.wrote(Server.CATALOG);
            return new Table(relation, servers, catalogDefaults, userCode.watch(transaction)::finish);
        }
        boolean reference = relation.placement() instanceof Placement.Reference;
        return new Table(
                relation,
                servers,
                catalogDefaults,
                reference ? () -> referenceChanges.apply(transaction) : () -> workerSettings.bringBack(transaction));
    }
}
