package io.howdah.coordinator.executor;

import io.howdah.coordinator.catalog.LiveCatalog;
import io.howdah.coordinator.catalog.SchemaFacts;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.plan.Stage;
import io.howdah.coordinator.planner.LoadPlanner;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.ShardLock;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import org.springframework.stereotype.Component;

/** Readies a table for a load, by the steps that a planned write takes. */
@Component
public final class TableWrites {
    private final WritePath writePath;

    /**
     * A table that is locked, so that its placement holds until the transaction ends.
     *
     *
     * @param catalogDefaults the columns whose defaults only the catalog may evaluate
     * @param finish must run after the last row
     */
    public record Table(Relation relation, Set<String> catalogDefaults, Runnable finish) {}

    TableWrites(WritePath writePath) {
        this.writePath = writePath;
    }

    /** @param name as SQL spells it, with or without a schema */
    public Table open(Transaction transaction, String name) {

        record Found(String schema, String name, String sql, boolean lockable) {}
        Found found = transaction.links().lookUp(Found.class, """
                        SELECT n.nspname, c.relname, c.oid::pg_catalog.regclass, c.relkind IN ('r', 'p')
                        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                        WHERE c.oid = $1::pg_catalog.regclass
                        """, name).getFirst();
        if (found.lockable) {
            transaction.links().execute(Server.CATALOG, "LOCK " + found.sql + " IN ROW EXCLUSIVE MODE");
        }
        LiveCatalog catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
        Relation relation = catalog.relation(found.schema, found.name);
        if (relation.placement() instanceof Placement.Sharded sharded) {
            // The map may change until the lock is had, so it is read again.
            transaction
                    .links()
                    .execute(
                            Server.CATALOG,
                            ShardLock.anyShard(sharded.group().id())
                                    .forWriter(false)
                                    .toArray(String[]::new));
            catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
            relation = catalog.relation(found.schema, found.name);
        }
        LoadPlanner.Load load = LoadPlanner.plan(relation, catalog, catalog.hasVolatileFunctions());
        Run run = new Run(transaction, new Arguments(List.of()), Run.ANY_VERSION, false, new Tally());
        WritePath.FollowUp followUp = writePath.begin(run, load.plan(), new Tokens(""), List.of());
        Stage stage = load.stages().stages().getFirst();
        SortedSet<Server> servers = run.sites(stage.sites());
        Entry entry = new Entry(run, load.stages());
        entry.catalog();
        servers.forEach(entry::later);
        transaction.links().declare(servers, Footprints.effects(stage, Footprints.of(run, stage)));
        return new Table(relation, load.catalogDefaults(), followUp::finish);
    }
}
