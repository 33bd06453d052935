package io.howdah.node;

import io.howdah.model.Quote;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.ConnectionPool;
import io.howdah.rpc.Enrolment;
import org.jspecify.annotations.Nullable;

/** Which member of which cluster this node's database is. Nothing may answer for that member from another database. */
public final class Identity {
    private final ConnectionPool system;
    private final ConnectionPool users;
    private volatile @Nullable String member;

    Identity(ConnectionPool system, ConnectionPool users) {
        this.system = system;
        this.users = users;
        try (Backend backend = system.borrow()) {
            backend.rows("SELECT cluster, worker FROM howdah.identity")
                    .forEach(row -> become(row.text(0), row.integer(1)));
        }
    }

    /** How a call names the member that it is meant for. */
    public static String of(String cluster, int worker) {
        return cluster + "/" + worker;
    }

    public boolean is(String wanted) {
        return wanted.equals(member);
    }

    public synchronized void enrol(Enrolment enrolment) {
        try (Backend backend = system.borrow()) {
            backend.rows("""
                    INSERT INTO howdah.identity VALUES ($1, $2, $3)
                    ON CONFLICT ((true)) DO UPDATE SET worker = excluded.worker, beat = 0
                    """, enrolment.getCluster(), Integer.toString(enrolment.getWorker()), enrolment.getKey());
        }
        become(enrolment.getCluster(), enrolment.getWorker());
    }

    private void become(String cluster, int worker) {
        // The server behind a URL can change while the service runs.
        String proof = "SELECT FROM howdah.identity WHERE cluster = " + Quote.literal(cluster) + " AND worker = "
                + worker + " AND (SELECT howdah.note_crash())";
        system.requireOfNewConnections(proof);
        users.requireOfNewConnections(proof);
        member = of(cluster, worker);
    }
}
