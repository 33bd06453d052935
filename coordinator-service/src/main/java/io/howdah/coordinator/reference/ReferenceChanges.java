package io.howdah.coordinator.reference;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Tables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.GroupLock;
import io.howdah.model.Quote;
import io.howdah.model.Steps;
import io.howdah.rpc.Step;
import java.util.Comparator;
import java.util.List;
import org.springframework.stereotype.Component;

/** Keeps the workers' copies of reference tables equal to the catalog's, where triggers capture each changed row. */
@Component
public final class ReferenceChanges {
    private static final String OWN = "howdah.reference_change WHERE transaction = pg_current_xact_id_if_assigned()";
    private static final Step CHANGED_TABLES =
            Steps.query(Steps.sql("SELECT DISTINCT relation::oid FROM " + OWN, List.of()).toBuilder()
                    .setPrepare(true)
                    .build());

    /** Applies on every worker what the transaction has changed since the last call. It is cheap if that is nothing. */
    public void apply(Transaction transaction) {
        // A deferred trigger may still write a reference table.
        transaction.beforeCommit(
                "reference tables",
                () -> apply(transaction, List.of(Steps.execute("SET CONSTRAINTS ALL IMMEDIATE"), CHANGED_TABLES)));
        apply(transaction, List.of(CHANGED_TABLES));
    }

    private static void apply(Transaction transaction, List<Step> findChanges) {
        List<String> changed = Steps.rows(transaction.call(Server.CATALOG, findChanges)).stream()
                .map(row -> row.text(0))
                .toList();
        if (changed.isEmpty()) {
            return;
        }
        transaction.wrote(Server.CATALOG);
        List<NetChange> changes = new Tables(transaction)
                .where("c.oid = ANY ($1)", Quote.array(changed)).stream()
                        .map(table -> new NetChange(transaction, table))
                        .toList();
        // A worker may have joined while the statement waited for its table.
        transaction.cluster().refresh();
        lock(transaction, changes);
        changes.forEach(NetChange::lockEqualRows);
        changes.forEach(NetChange::apply);
        transaction.asSystem(Server.CATALOG, "DELETE FROM " + OWN);
    }

    private static void lock(Transaction transaction, List<NetChange> changes) {
        String[] locks = changes.stream()
                .flatMap(NetChange::locks)
                .distinct()
                .sorted(Comparator.comparingInt(GroupLock::group))
                .map(GroupLock::sql)
                .toArray(String[]::new);
        if (locks.length > 0) {
            transaction.execute(Server.CATALOG, locks);
            transaction.workers().forEach(worker -> transaction.execute(worker, locks));
        }
    }
}
