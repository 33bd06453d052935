package io.howdah.coordinator.schema;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes a statement's table locks on one worker after another, before it runs on all at once. Otherwise it could get
 * a table on one worker while a query that waits for it there has the table on another.
 */
final class WorkerLocks {
    private static final String NAMED = """
            SELECT c.oid, nspname, relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE c.oid = ANY (ARRAY(
                SELECT coalesce(indrelid, named.oid) FROM pg_catalog.pg_class named
                LEFT JOIN pg_catalog.pg_index ON indexrelid = named.oid WHERE relname = ANY ($1::name[])))
              AND EXISTS (SELECT FROM howdah.placed_table WHERE relation = c.oid OFFSET 0)
            """;
    private static final String HELD = """
            SELECT relation, regexp_replace(left(mode, -4), '(.)([A-Z])', '\\1 \\2', 'g') FROM howdah.locked_relation
            WHERE relation = ANY ($1) AND mode <> 'ShareUpdateExclusiveLock' ORDER BY relation, mode
            """;

    private final Transaction transaction;
    private final Map<String, String> namesByOid = new HashMap<>();

    /** Comes before the statement runs on the catalog, where it may rename or drop the tables. */
    WorkerLocks(Transaction transaction, Collection<String> bareNames) {
        this.transaction = transaction;
        for (Row row : transaction.query(Server.CATALOG, NAMED, Quote.array(bareNames))) {
            namesByOid.put(row.text(0), Quote.name(row.text(1), row.text(2)));
        }
    }

    void takeAsOnCatalog() {
        if (namesByOid.isEmpty()) {
            return;
        }
        List<Row> held = transaction.query(Server.CATALOG, HELD, Quote.array(namesByOid.keySet()));
        inOrder(
                transaction,
                held.stream()
                        .map(row -> "LOCK ONLY " + namesByOid.get(row.text(0)) + " IN " + row.text(1) + " MODE")
                        .toArray(String[]::new));
    }

    static void inOrder(Transaction transaction, String... statements) {
        if (statements.length > 0) {
            transaction.workers().forEach(worker -> transaction.execute(worker, statements));
        }
    }
}
