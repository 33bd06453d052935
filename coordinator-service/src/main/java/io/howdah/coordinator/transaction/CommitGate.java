package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.Backend;
import io.howdah.node.Node;
import io.howdah.node.PostgresErrors;
import io.howdah.rpc.Finish;
import io.howdah.rpc.Reply;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.springframework.stereotype.Component;

/**
 * Keeps statements from seeing part of a transaction.
 *
 * <p>The gate is a lock on one catalog table. Commits that span servers share it among themselves, and so do
 * statements that take snapshots on several servers, but neither kind gets in while the other is there. Nobody waits
 * for a user's lock while inside.
 */
@Component
final class CommitGate {
    private static final String RECORDS = "SELECT gid, workers FROM howdah.commit_record";

    private final Node catalog;
    private final Cluster cluster;
    private final CommitMeters meters;

    CommitGate(Node catalog, Cluster cluster, CommitMeters meters) {
        this.catalog = catalog;
        this.cluster = cluster;
        this.meters = meters;
    }

    /** Takes snapshots on these servers while no commit is part-way through. */
    void whileNoneCommits(Collection<Server> servers, Cancellation cancellation, Runnable takeSnapshots) {
        inside(meters.readers, "SHARE", RECORDS, cancellation, (gate, unfinished) -> {
            try {
                // A record that outlasts its committer's stay is of a commit that some worker may still lack.
                for (Row record : unfinished) {
                    servers.stream()
                            .filter(server -> record.list(1).contains(Integer.toString(server.id())))
                            .forEach(server -> finish(server, record.text(0), true));
                }
                takeSnapshots.run();
            } catch (RuntimeException e) {
                gate.execute("ROLLBACK");
                throw e;
            }
            if (!unfinished.containsAll(Steps.rows(gate.execute(RECORDS, "COMMIT")))) {
                // Only a committer that lost its hold on the gate can do this.
                throw new SqlError(SqlState.SERIALIZATION_FAILURE, "a commit overtook this statement's snapshots")
                        .withHint("Run the statement again.");
            }
        });
    }

    /** Commits while nobody takes snapshots. {@code commit} returns whether every worker has finished. */
    void whileNoneReads(String gid, Cancellation cancellation, BooleanSupplier commit) {
        inside(meters.committers, "ROW EXCLUSIVE", "SET LOCAL synchronous_commit = off", cancellation, (gate, none) -> {
            boolean finished = false;
            try {
                finished = commit.getAsBoolean();
            } finally {
                leave(gate, finished ? "DELETE FROM howdah.commit_record WHERE gid = " + Quote.literal(gid) : "");
            }
        });
    }

    /** Deletes the record of a commit that every worker has finished. */
    void forget(String gid) {
        // Alone in the gate, so that a record cannot come and go while a reader is inside.
        withConnection(gate -> {
            enter(
                    gate,
                    "EXCLUSIVE",
                    "DELETE FROM howdah.commit_record WHERE gid = " + Quote.literal(gid),
                    new Cancellation());
            gate.execute("COMMIT");
        });
    }

    void finish(Server worker, String gid, boolean commit) {
        Finish finish = Finish.newBuilder().setGid(gid).setCommit(commit).build();
        Reply reply = cluster.call(cluster.worker(worker), stub -> stub.finishPrepared(finish));
        if (reply.hasFailure()) {
            throw new SqlError(reply.getFailure()).on(cluster.name(worker));
        }
    }

    /** Enters, and times the wait and the stay. {@code stay} gets the rows of {@code then}, and must leave. */
    private void inside(
            CommitMeters.Gate timers,
            String mode,
            String then,
            Cancellation cancellation,
            BiConsumer<Backend, List<Row>> stay) {
        long arrived = System.nanoTime();
        withConnection(gate -> {
            List<Row> rows;
            try {
                rows = enter(gate, mode, then, cancellation);
            } finally {
                CommitMeters.since(arrived, timers.waits());
            }
            timers.holds().record(() -> stay.accept(gate, rows));
        });
    }

    /** The gate stays shut for long only when a process hangs inside, and then a waiter must still heed a cancel. */
    private static List<Row> enter(Backend gate, String mode, String then, Cancellation cancellation) {
        while (true) {
            try {
                return Steps.rows(gate.execute(
                        "BEGIN ISOLATION LEVEL READ COMMITTED",
                        // A coordinator that hangs inside must not stop the cluster.
                        "SET LOCAL idle_in_transaction_session_timeout = '15s'",
                        "SET LOCAL lock_timeout = '1s'",
                        "LOCK howdah.commit_gate IN " + mode + " MODE",
                        then));
            } catch (SqlError e) {
                if (!e.is(SqlState.LOCK_NOT_AVAILABLE)) {
                    throw e;
                }
                gate.execute("ROLLBACK");
                cancellation.check();
            }
        }
    }

    /** A failure of the gate's own connection must name the catalog, as one of the transaction's does. */
    private void withConnection(Consumer<Backend> work) {
        try (Backend gate = catalog.system().borrow()) {
            work.accept(gate);
        } catch (SqlError e) {
            throw PostgresErrors.isConnectionLoss(e) ? e.on("catalog") : e;
        }
    }

    private static void leave(Backend gate, String first) {
        try {
            gate.execute(first.isEmpty() ? List.of("COMMIT") : List.of(first, "COMMIT"));
        } catch (SqlError e) {
            // The outcome stands. The lock ends with the connection, and recovery deletes the record.
        }
    }
}
