package io.howdah.coordinator.execution.write;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.stage.Footprints;
import io.howdah.coordinator.schema.catalog.LiveCatalog;
import io.howdah.coordinator.schema.catalog.SchemaFacts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.ShardLock;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.write.LoadPlanner;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Relation;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Readies a table for a load, by the steps that a planned write takes. */
@Component
public final class LoadWrites {
    /** The name that errors give to a table which takes the rows first. */
    public static final String STAGING = "howdah_load";

    private final WritePath writePath;

    /**
     * A table that is locked, so that its placement holds until the transaction ends.
     *
     * @param catalogDefaults the columns whose defaults only the catalog may evaluate
     * @param staging the table on the catalog that takes the rows first; null if they go straight to their own
     * @param finish must get the number of rows after the last, and gives the number that were stored
     */
    public record Table(
            Relation relation,
            Set<String> catalogDefaults,
            @Nullable String staging,
            LongUnaryOperator finish) {}

    LoadWrites(WritePath writePath) {
        this.writePath = writePath;
    }

    /** @param name as SQL spells it, with or without a schema */
    public Table open(Transaction transaction, String name) {

        record Found(String schema, String name, boolean lockable, List<String> allowed) {}
        Found found = transaction.links().lookUp(Found.class, """
                        SELECT n.nspname, c.relname, c.relkind IN ('r', 'p'),
                            ARRAY(SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = c.oid
                                  AND NOT attisdropped AND pg_catalog.has_column_privilege(c.oid, attnum, 'INSERT'))
                        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                        WHERE c.oid = $1::pg_catalog.regclass
                        """, name).getFirst();
        if (found.lockable && found.allowed.isEmpty()) {
            throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for table " + found.name);
        }
        if (found.lockable) {
            transaction
                    .links()
                    .call(
                            Server.CATALOG,
                            List.of(transaction
                                    .links()
                                    .lock("LOCK " + Quote.name(found.schema, found.name) + " IN ROW EXCLUSIVE MODE")));
        }
        LiveCatalog catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
        Relation relation = catalog.relation(found.schema, found.name, "");
        if (relation.placement() instanceof Placement.Sharded sharded) {
            // The map may change until the lock is had, so it is read again.
            transaction
                    .links()
                    .execute(
                            Server.CATALOG,
                            ShardLock.anyShard(sharded.group().id()).forWriter());
            catalog = new LiveCatalog(transaction, new SchemaFacts(), parameter -> "NULL");
            relation = catalog.relation(found.schema, found.name, "");
        }
        LoadPlanner.Load load = LoadPlanner.plan(relation, catalog, catalog.hasVolatileFunctions());
        if (relation.stepped().contains(Relation.Operation.INSERT)) {
            return staged(transaction, relation, found.allowed);
        }
        PlanRun run = new PlanRun(transaction, new Arguments(List.of()), PlanRun.ANY_VERSION, false, new RunTotals());
        WritePath.FollowUp followUp = writePath.begin(run, load.plan(), new Tokens(""), List.of());
        Stage stage = load.stages().stages().getFirst();
        SortedSet<Server> servers = run.sites(stage.sites());
        StatementLocks entry = new StatementLocks(run, load.stages());
        entry.catalog();
        servers.forEach(entry::later);
        transaction.links().declare(servers, Footprints.effects(stage, Footprints.of(run, stage)));
        return new Table(relation, load.catalogDefaults(), null, rows -> {
            followUp.finish();
            return rows;
        });
    }

    /** Triggers that need the cluster fire only for a planned write, so an INSERT takes the rows from a temporary table. */
    private static Table staged(Transaction transaction, Relation relation, List<String> allowed) {
        if (relation.access().filtersRole()) {
            throw SqlError.unsupported(
                    "COPY FROM not supported with row-level security", "Use INSERT statements instead.");
        }
        transaction.becomeCompound();
        TriggerQueue.Source session = TriggerQueue.Source.of(transaction.links().session());
        String staging = "pg_temp." + STAGING;
        List<Relation.Attribute> columns = relation.attributes().stream()
                .filter(column -> !column.generated())
                .toList();
        session.execute("CREATE TEMP TABLE %s AS SELECT %s FROM pg_catalog.unnest(ARRAY[]::%s[])"
                .formatted(STAGING, Quote.names(Lists.transform(columns, Relation.Attribute::name)), relation.sql()));
        List<Relation.Attribute> own = columns.stream()
                .filter(column -> allowed.contains(column.name()))
                .toList();
        String names = Quote.names(Lists.transform(own, Relation.Attribute::name));
        if (own.size() < columns.size()) {
            session.execute("REVOKE ALL ON " + staging + " FROM CURRENT_USER");
            session.execute("GRANT SELECT%s ON %s TO CURRENT_USER"
                    .formatted(own.isEmpty() ? "" : ", INSERT (" + names + ")", staging));
        }
        own.stream()
                .filter(column -> column.defaultSql() != null)
                .forEach(column -> session.execute("ALTER TABLE %s ALTER %s SET DEFAULT %s"
                        .formatted(staging, Quote.name(column.name()), column.defaultSql())));
        return new Table(relation, Set.of(), staging, rows -> {
            long stored = session.execute("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s"
                    .formatted(relation.sql(), names, staging));
            session.execute("DROP TABLE " + staging);
            return stored;
        });
    }
}
