package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.ForeignKeys;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.constraint.Restrictions;
import io.howdah.coordinator.schema.constraint.TableRules;
import io.howdah.coordinator.schema.key.ClaimTables;
import io.howdah.coordinator.schema.placement.Groups;
import io.howdah.coordinator.schema.transit.Rooms;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;

/** Brings Howdah's metadata, seals and guards in line with the schema, after DDL or a change of placement. */
public final class Reconciler {
    private static final String FORGET = """
            WITH dropped AS (
                DELETE FROM howdah.placement WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)
            ), unsealed AS (
                DELETE FROM howdah.row_security WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)
            )
            DELETE FROM howdah.shard_local WHERE digest IS DISTINCT FROM howdah.body_digest(function)
            """;

    /** By code, or by a CASCADE from a schema or a type. */
    private static final String CHANGED_FOREIGN_TABLES = """
            SELECT FROM howdah.foreign_table LEFT JOIN pg_catalog.pg_class c ON c.oid = relation
            WHERE CASE WHEN c.oid = ANY ($1) THEN EXISTS (
                SELECT FROM (
                    SELECT c.xmin
                    UNION ALL SELECT xmin FROM pg_catalog.pg_attribute WHERE attrelid = c.oid
                    UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE conrelid = c.oid) part
                WHERE howdah.is_own(part.xmin)) ELSE c.oid IS NULL END
            """;

    private final Transaction transaction;
    private final Links links;

    public Reconciler(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
    }

    /** Comes between the catalog and the workers, and refuses what no worker can enforce alone. */
    public void check(List<Table> touched) {
        CodeWatch.refuseShadows(links);
        if (!links.session().isAdmin()
                && !links.query(Server.CATALOG, CHANGED_FOREIGN_TABLES, Tables.ids(touched))
                        .isEmpty()) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE, "only the admin token may change or drop a foreign table");
        }
        if (!touched.isEmpty()) {
            TableRules.check(links, touched);
        }
    }

    /** Comes when all servers have the new schema. */
    public void reconcile(List<Table> touched) {
        new ViewTables(transaction).reconcile();
        new ClaimTables(transaction).reconcile();
        reconcileUnfilled(touched.stream().filter(table -> !table.isHidden()).toList());
    }

    /** The same for a table whose new columns still lack their values. */
    void reconcileUnfilled(List<Table> touched) {
        forgetDropped();
        new Guards(links, touched).restore();
        Rooms.refresh(links);
        WorkerClock.install(links);
        // A lone statement is followed by nothing but its commit.
        if (!transaction.isSingle()) {
            new Restrictions(transaction).refresh();
        }
        transaction.beforeCommit("schema", this::beforeCommit);
    }

    /** Deletes what Howdah has kept about tables and functions that have gone, and the groups that they leave empty. */
    public void forgetDropped() {
        links.asSystem(Server.CATALOG, FORGET);
        new Groups(links).dropUnused();
    }

    private void beforeCommit() {
        ForeignKeys.checkAtCommit(links);
        // DDL of other transactions may have committed meanwhile. The lock keeps more from doing so.
        links.asSystem(Server.CATALOG, "SELECT FROM howdah.schema_version FOR UPDATE");
        links.asSystem(Server.CATALOG, FORGET);
        new Restrictions(transaction).refresh();
    }
}
