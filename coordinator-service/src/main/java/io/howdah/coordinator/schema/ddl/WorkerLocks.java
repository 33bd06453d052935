package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.lock.Fences;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Takes on the workers the table locks that a statement has taken on the catalog, before it runs on all at once. */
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
        record Named(String oid, String schema, String name) {}
        for (Named row : transaction.links().lookUp(Named.class, NAMED, Quote.array(bareNames))) {
            namesByOid.put(row.oid, Quote.name(row.schema, row.name));
        }
    }

    /** Runs the statement so that it does not deadlock with the transactions that use its tables. */
    static <T> T givingWay(Transaction transaction, Tokens statement, Supplier<T> work) {
        boolean needless = transaction.links().characteristics().readOnly()
                || new WorkerLocks(transaction, Syntax.names(statement)).namesByOid.isEmpty();
        return needless ? work.get() : transaction.fences().givingWay(work);
    }

    void takeAsOnCatalog() {
        if (namesByOid.isEmpty()) {
            return;
        }
        List<String> locks = new ArrayList<>();
        List<Fences.Fence> fences = new ArrayList<>();
        for (Row held : transaction.links().query(Server.CATALOG, HELD, Quote.array(namesByOid.keySet()))) {
            String table = Objects.requireNonNull(namesByOid.get(held.text(0)));
            locks.add("LOCK ONLY " + table + " IN " + held.text(1) + " MODE");
            switch (held.text(1)) {
                case "Access Exclusive" -> fences.add(new Fences.Fence(table, Fences.Kind.ALL));
                case "Exclusive", "Share Row Exclusive", "Share" ->
                    fences.add(new Fences.Fence(table, Fences.Kind.WRITERS));
                default -> {}
            }
        }
        transaction.fences().lockOnWorkers(locks, fences);
    }
}
