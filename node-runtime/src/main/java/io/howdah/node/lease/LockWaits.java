package io.howdah.node.lease;

import io.howdah.model.Gid;
import io.howdah.model.Row;
import io.howdah.node.connection.Backend;
import io.howdah.rpc.Waits;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Reads one server's part of the cluster's graph of lock waits. */
public final class LockWaits {
    /** pg_blocking_pids() calls every prepared transaction 0, so those are found through their locks. */
    private static final String EDGES = """
            WITH locks AS MATERIALIZED (SELECT * FROM pg_locks)
            SELECT w.pid, b.pid, NULL
            FROM locks w, unnest(pg_blocking_pids(w.pid)) b(pid)
            WHERE NOT w.granted AND b.pid <> 0
            UNION
            SELECT w.pid, NULL, p.gid
            FROM locks w
            JOIN locks held ON held.pid IS NULL
              AND (held.locktype, held.relation, held.transactionid::text, held.classid, held.objid)
                IS NOT DISTINCT FROM (w.locktype, w.relation, w.transactionid::text, w.classid, w.objid)
            JOIN locks own ON own.pid IS NULL AND own.virtualtransaction = held.virtualtransaction
            JOIN pg_prepared_xacts p ON p.transaction = own.transactionid
            WHERE NOT w.granted AND 0 = ANY (pg_blocking_pids(w.pid))
            """;

    private LockWaits() {}

    public static Waits read(Backend backend, Collection<Lease> leases) {
        Waits.Builder waits = Waits.newBuilder();
        Map<Integer, String> transactions = new HashMap<>();
        for (Lease lease : leases) {
            transactions.put(lease.pid(), lease.transactionId());
            if (lease.catalogPid() != 0) {
                waits.putCatalogPids(lease.catalogPid(), Gid.withoutLane(lease.transactionId()));
            }
        }
        for (Row edge : backend.rows(EDGES)) {
            String gid = edge.nullable(2);
            waits.addWaitsBuilder()
                    .setWaiter(party(transactions, edge.integer(0)))
                    .setHolder(gid == null ? party(transactions, edge.integer(1)) : preparedParty(gid));
        }
        return waits.putAllPids(transactions).build();
    }

    private static String preparedParty(String gid) {
        return gid.startsWith(Gid.PREFIX) ? Gid.parse(gid).leaseId() : gid;
    }

    private static String party(Map<Integer, String> transactions, int pid) {
        return transactions.getOrDefault(pid, "pid:" + pid);
    }
}
