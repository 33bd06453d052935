package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.transaction.Transaction;
import java.util.List;

/** Brings Howdah's metadata, seals and guards in line with the schema, after DDL or a change of placement. */
final class Reconciler {
    private static final String FORGET = """
            WITH dropped AS (
                DELETE FROM howdah.placement WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)
            )
            DELETE FROM howdah.shard_local WHERE digest IS DISTINCT FROM howdah.body_digest(function)
            """;

    private final Transaction transaction;

    Reconciler(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Comes between the catalog and the workers, and refuses what no worker can enforce alone. */
    void check(List<Table> touched) {
        if (!touched.isEmpty()) {
            TableRules.check(transaction, touched);
            ForeignKeys.check(transaction, touched);
        }
    }

    /** Comes when all servers have the new schema. */
    void reconcile(List<Table> touched) {
        transaction.asSystem(Server.CATALOG, FORGET);
        new Groups(transaction).dropUnused();
        new Guards(transaction, touched).restore();
        WorkerClock.install(transaction);
        // A lone statement is followed by nothing but its commit.
        if (!transaction.isSingle()) {
            new Restrictions(transaction).refresh();
        }
        transaction.beforeCommit("schema", this::beforeCommit);
    }

    private void beforeCommit() {
        ForeignKeys.checkAtCommit(transaction);
        // DDL of other transactions may have committed meanwhile. The lock keeps more from doing so.
        transaction.asSystem(Server.CATALOG, "SELECT FROM howdah.schema_version FOR UPDATE");
        transaction.asSystem(Server.CATALOG, FORGET);
        new Restrictions(transaction).refresh();
    }
}
