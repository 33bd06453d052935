package io.howdah.node;

import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.Finish;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** The transactions that are prepared on this server. An orphan is one whose coordinator let go of it unfinished. */
public final class PreparedTransactions {
    /** Followed by the transaction's id, this is the name that it is prepared under. */
    public static final String PREFIX = "howdah_";

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(2);

    private final ConnectionPool system;
    private final Set<String> owned = ConcurrentHashMap.newKeySet();
    private final Set<String> orphans = ConcurrentHashMap.newKeySet();
    private volatile boolean refusing;

    PreparedTransactions(ConnectionPool system) {
        this.system = system;
    }

    void own(String gid) {
        // In this order, so that a worker that stops either sees the transaction or refuses it.
        owned.add(gid);
        if (refusing) {
            owned.remove(gid);
            throw Node.stopping();
        }
    }

    /** From now on, nothing is prepared here. */
    public void refuseMore() {
        refusing = true;
    }

    public boolean noneIsOwned() {
        return owned.isEmpty();
    }

    void disown(String gid) {
        if (owned.contains(gid)) {
            orphans.add(gid);
            owned.remove(gid);
        }
    }

    public List<String> orphans() {
        Set<String> suspected = new HashSet<>(orphans);
        Set<String> ownedBefore = new HashSet<>(owned);
        Set<String> prepared;
        try (Backend backend = system.borrow()) {
            prepared = backend
                    .rows("SELECT gid FROM pg_prepared_xacts WHERE database = current_database() AND gid ^@ $1", PREFIX)
                    .stream()
                    .map(row -> row.text(0))
                    .filter(gid -> !ownedBefore.contains(gid) && !owned.contains(gid))
                    .collect(Collectors.toSet());
        }
        suspected.removeAll(prepared);
        orphans.removeAll(suspected);
        return List.copyOf(prepared);
    }

    /** How many orphans keep this server from serving now. */
    public int inDoubt() {
        return orphans.size();
    }

    /** Takes over what an earlier run of this service left. */
    void adopt() {
        orphans.addAll(orphans());
    }

    /** An orphan may be a commit that its client was told of, so nothing reads here until each is finished. */
    void awaitOrphans() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!orphans.isEmpty()) {
            if (System.nanoTime() - deadline > 0) {
                throw new SqlError("57P03", "transactions are in doubt on this server")
                        .withHint("They are finished as soon as a coordinator reaches the catalog.");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** The transaction that a lease or a prepared transaction is of. A transaction's further lanes add a suffix. */
    public static String withoutLane(String id) {
        return id.replaceFirst("[.][0-9]+$", "");
    }

    /** Finishes a transaction with all of its lanes. */
    public void finish(Finish finish) {
        try (Backend backend = system.borrow()) {
            for (Row lane : backend.rows(
                    "SELECT gid, owner FROM pg_prepared_xacts WHERE gid = $1 OR gid ^@ ($1 || '.')", finish.getGid())) {
                // Only the role that prepared it may finish it. Being a member of that role is not enough.
                backend.execute("SET ROLE " + Quote.name(lane.text(1)));
                try {
                    finish(backend, finish.toBuilder().setGid(lane.text(0)).build());
                } finally {
                    backend.execute("RESET ROLE");
                }
            }
        }
    }

    void finish(Backend backend, Finish finish) {
        String gid = finish.getGid();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                backend.execute((finish.getCommit() ? "COMMIT" : "ROLLBACK") + " PREPARED " + Quote.literal(gid));
                break;
            } catch (SqlError e) {
                if (e.is(SqlState.UNDEFINED_OBJECT)) {
                    break;
                }
                // It is busy while someone else finishes it, and the caller must not go on before that is done.
                if (!e.is(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
        owned.remove(gid);
        orphans.remove(gid);
    }
}
