package io.howdah.coordinator.cluster.job;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.LayoutLock;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One attempt at a transaction of Howdah's own.
 *
 * <p>Users queue behind a lock that it waits for, and may hold what it wants next. So it takes its locks within a time
 * that is shorter than PostgreSQL's {@code deadlock_timeout}, or fails and lets go: no user is ever the victim.
 */
public final class SystemWork {
    private static final Duration LEAST_PATIENCE = Duration.ofMillis(200);

    private final Transaction transaction;
    private final Links links;
    private final int setbacks;
    private final Patience patience;

    /** A statement that takes locks on a server. */
    public record Lock(Server server, String sql) {
        public static List<Lock> onTables(Collection<Server> servers, Collection<Table> tables, String mode) {
            String names = tables.stream().map(Table::name).distinct().collect(Collectors.joining(", "));
            return tables.isEmpty()
                    ? List.of()
                    : servers.stream()
                            .map(server -> new Lock(server, "LOCK " + names + " IN " + mode + " MODE"))
                            .toList();
        }
    }

    SystemWork(Transaction transaction, int setbacks, Patience patience) {
        this.patience = patience;
        this.transaction = transaction;
        this.links = transaction.links();
        this.setbacks = setbacks;
    }

    public Transaction transaction() {
        return transaction;
    }

    /** Waits for all DDL and moves to end, and keeps new ones out. Returns the workers, joining ones too. */
    public List<Worker> lockLayout() {
        lock(List.of(new Lock(Server.CATALOG, LayoutLock.EXCLUSIVE)));
        return links.cluster().refresh();
    }

    /** Takes the locks in order. Any later wait for a lock on these servers is as short. */
    public void lock(List<Lock> locks) {
        lock(locks, Math.min(Patience.MOST.toMillis(), LEAST_PATIENCE.toMillis() * (setbacks + 1L)));
    }

    /** The same for locks that writers queue behind. */
    public void lockBriefly(List<Lock> locks) {
        lock(locks, patience.forLocks(links, locks).toMillis());
        patience.got(locks);
    }

    /** Makes any later wait for a lock on these servers that short. */
    public void beBrief(Collection<Server> servers) {
        limitWaits(servers, Patience.BRIEF.toMillis());
    }

    private void limitWaits(Collection<Server> servers, long millis) {
        links.callAll(servers, server -> List.of(Op.execute("SET LOCAL lock_timeout = " + millis)));
    }

    private void lock(List<Lock> locks, long millis) {
        limitWaits(locks.stream().map(Lock::server).distinct().toList(), millis);
        Instant deadline = Instant.now().plusMillis(millis);
        for (Lock lock : locks) {
            long left = Math.max(1, Duration.between(Instant.now(), deadline).toMillis());
            try {
                links.execute(
                        lock.server(),
                        "SET LOCAL statement_timeout = " + left,
                        lock.sql(),
                        "SET LOCAL statement_timeout = 0");
            } catch (SqlError e) {
                links.cancellation().check();
                throw e.is(SqlState.QUERY_CANCELED) || e.is(SqlState.LOCK_NOT_AVAILABLE) ? inTheWay(lock.server()) : e;
            }
        }
    }

    /** Makes every plan stale. These must be all the workers that the cluster has once the transaction commits. */
    public void raiseVersion(Collection<Server> workers) {
        links.asSystem(Server.CATALOG, "UPDATE howdah.schema_version SET version = version + 1");
        String version = links.query(Server.CATALOG, "SELECT version FROM howdah.schema_version")
                .getFirst()
                .text(0);
        links.inParallel(
                workers,
                worker ->
                        links.changeVersion(worker, "UPDATE howdah.schema_version SET version = $1::bigint", version));
    }

    private SqlError inTheWay(Server server) {
        return new SqlError(SqlState.LOCK_NOT_AVAILABLE, "an open transaction holds a lock that this needs")
                .withHint("GET /v1/transactions lists the open ones, and whom a job waits for.")
                .on(links.cluster().name(server));
    }
}
