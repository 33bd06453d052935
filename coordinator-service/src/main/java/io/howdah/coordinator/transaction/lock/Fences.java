package io.howdah.coordinator.transaction.lock;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Savepoints;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps DDL from holding a table on one worker while it waits, on another, for a transaction that still needs the
 * first. In one PostgreSQL that transaction would have its one lock already.
 *
 * <p>A transaction block shares a table's <i>fence</i>, an advisory lock, on the first worker where it uses the table.
 * DDL that finds a table in use gives its locks back and closes the fence on every worker. Those who are inside then
 * finish on any server, and those who come later wait with no lock on the table.
 */
public final class Fences {
    /** Which users of a table a fence is for. */
    public enum Kind {
        ALL,
        WRITERS
    }

    /** @param table its quoted and qualified name */
    public record Fence(String table, Kind kind) {
        /** "HOWE" and "HOWF", to stay clear of users' advisory locks. */
        private static final int FIRST_CLASS = 0x484f5745;

        String share() {
            return take("pg_advisory_xact_lock_shared", relation());
        }

        /** A lock on a partitioned table takes in its partitions. */
        String close() {
            return "SELECT " + take("pg_advisory_xact_lock", "relid")
                    + " FROM (SELECT %1$s AS relid UNION SELECT pg_catalog.pg_partition_ancestors(%1$s)"
                            .formatted(relation())
                    + " UNION SELECT relid FROM pg_catalog.pg_partition_tree(" + relation() + ") ORDER BY 1) family";
        }

        private String relation() {
            return "pg_catalog.to_regclass(" + Quote.literal(table) + ")";
        }

        private String take(String function, String relation) {
            return "pg_catalog." + function + "(" + (FIRST_CLASS + kind.ordinal()) + ", " + relation
                    + "::pg_catalog.oid::pg_catalog.int4)";
        }
    }

    /** Has a statement start again behind these fences. */
    private static final class InUse extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient List<Fence> fences;

        InUse(List<Fence> fences) {
            super(null, null, false, false);
            this.fences = fences;
        }
    }

    private final Transaction transaction;
    private final Links links;
    private final Savepoints savepoints;

    /** With how many savepoints had been made when it went in. */
    private final Map<Fence, Long> inside = new HashMap<>();

    private final Set<Fence> closed = new HashSet<>();
    private boolean givingWay;

    public Fences(Transaction transaction, Savepoints savepoints) {
        this.savepoints = savepoints;
        this.transaction = transaction;
        this.links = transaction.links();
    }

    /** The calls that come before a statement locks these tables on the server. DDL locks the catalog first. */
    public List<String> enter(Server server, Collection<String> read, Collection<String> written) {
        if (transaction.isSingle()) {
            return List.of();
        }
        List<Fence> wanted = new ArrayList<>();
        read.forEach(table -> wanted.add(new Fence(table, Kind.ALL)));
        written.forEach(table -> wanted.addAll(List.of(new Fence(table, Kind.ALL), new Fence(table, Kind.WRITERS))));
        wanted.removeIf(fence -> inside.putIfAbsent(fence, savepoints.made()) != null);
        return server.isCatalog() ? List.of() : Lists.transform(wanted, Fence::share);
    }

    /** The locks since the innermost savepoint are gone. */
    public void afterPartialRollback() {
        inside.values().removeIf(made -> made >= savepoints.innermost());
    }

    /** Runs a statement that may call {@link #lockOnWorkers}, and that can be undone and run again. */
    public <T> T givingWay(Supplier<T> statement) {
        boolean outer = givingWay;
        givingWay = true;
        try {
            while (true) {
                try {
                    return transaction.attempt(statement);
                } catch (InUse e) {
                    inOrder(e.fences.stream().map(Fence::close).toList());
                    closed.addAll(e.fences);
                }
            }
        } finally {
            givingWay = outer;
            closed.clear();
        }
    }

    /** @param locks LOCK statements, which keep out whoever these fences are for */
    public void lockOnWorkers(List<String> locks, List<Fence> fences) {
        if (givingWay && !closed.containsAll(fences)) {
            try {
                links.callAll(
                        links.workers(),
                        worker -> locks.stream()
                                .map(lock -> links.lock(lock + " NOWAIT"))
                                .toList());
            } catch (SqlError e) {
                throw e.is(SqlState.LOCK_NOT_AVAILABLE) ? new InUse(fences) : e;
            }
        } else {
            inOrder(locks);
        }
        fences.forEach(fence -> inside.putIfAbsent(fence, savepoints.made()));
    }

    /** A user's own LOCK, with the user's search path and privileges. */
    public void lockOnWorkers(String statement) {
        links.workers().forEach(worker -> links.execute(worker, statement));
    }

    /** All at once, it could get a table on one worker while a query that waits for it there has it on another. */
    private void inOrder(List<String> statements) {
        links.workers().forEach(worker -> links.call(worker, Lists.transform(statements, links::lock)));
    }
}
