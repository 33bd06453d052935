package io.howdah.coordinator.execution.write;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.stage.Footprints;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.ShardLock;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.write.LoadPlanner;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Relation;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import org.springframework.stereotype.Component;

/** Readies a table for a load, by the steps that a planned write takes. */
@Component
public final class LoadWrites {
    private final WritePath writePath;

    /**
     * A table that is locked, so that its placement holds until the transaction ends.
     *
     *
     * @param catalogDefaults the columns whose defaults only the catalog may evaluate
     * @param finish must run after the last row
     */
    public record Table(Relation relation, Set<String> catalogDefaults, Runnable finish) {}

    LoadWrites(WritePath writePath) {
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
                            ShardLock.anyShard(sharded.group().id()).forWriter());
            catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
            relation = catalog.relation(found.schema, found.name);
        }
        LoadPlanner.Load load = LoadPlanner.plan(relation, catalog, catalog.hasVolatileFunctions());
        PlanRun run = new PlanRun(transaction, new Arguments(List.of()), PlanRun.ANY_VERSION, false, new RunTotals());
        WritePath.FollowUp followUp = writePath.begin(run, load.plan(), new Tokens(""), List.of());
        Stage stage = load.stages().stages().getFirst();
        SortedSet<Server> servers = run.sites(stage.sites());
        StatementLocks entry = new StatementLocks(run, load.stages());
        entry.catalog();
        servers.forEach(entry::later);
        transaction.links().declare(servers, Footprints.effects(stage, Footprints.of(run, stage)));
        return new Table(relation, load.catalogDefaults(), followUp::finish);
    }
}
