package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.lock.Fences;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** Takes on the workers the table locks that a statement has taken on the catalog, before it runs on all at once. */
final class WorkerLocks {
    private static final String NAMED = """
            SELECT given, nspname, relname, storage IS NOT NULL FROM pg_catalog.unnest(ARRAY(
                SELECT coalesce(indrelid, named.oid) FROM pg_catalog.pg_class named
                LEFT JOIN pg_catalog.pg_index ON indexrelid = named.oid WHERE relname = ANY ($1::name[]))) given
            LEFT JOIN howdah.placed_view ON view = given
            JOIN pg_catalog.pg_class c ON c.oid = coalesce(storage, given) JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE storage IS NOT NULL OR EXISTS (SELECT FROM howdah.placed_table WHERE relation = c.oid OFFSET 0)
            """;
    private static final String HELD = """
            SELECT relation, regexp_replace(left(mode, -4), '(.)([A-Z])', '\\1 \\2', 'g') FROM howdah.locked_relation
            WHERE relation = ANY ($1) AND mode <> 'ShareUpdateExclusiveLock' ORDER BY relation, mode
            """;

    private final Transaction transaction;
    private final Map<String, String> namesByOid = new HashMap<>();

    /** Those of materialized views, whose locks go to the tables with their rows. */
    private final Set<String> views = new HashSet<>();

    /** Comes before the statement runs on the catalog, where it may rename or drop the tables. */
    WorkerLocks(Transaction transaction, Collection<String> bareNames) {
        this.transaction = transaction;
        record Named(String oid, String schema, String name, boolean isView) {}
        for (Named row : transaction.links().lookUp(Named.class, NAMED, Quote.array(bareNames))) {
            namesByOid.put(row.oid, Quote.name(row.schema, row.name));
            if (row.isView) {
                views.add(row.oid);
            }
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
            String lock = "LOCK ONLY " + table + " IN " + held.text(1) + " MODE";
            if (views.contains(held.text(0))) {
                // DROP OWNED drops both.
                if (new Tables(transaction.links()).named(table).isEmpty()) {
                    continue;
                }
                transaction
                        .links()
                        .call(Server.CATALOG, List.of(transaction.links().lock(lock)));
            }
            locks.add(lock);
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
