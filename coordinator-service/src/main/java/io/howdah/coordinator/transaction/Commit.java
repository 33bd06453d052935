package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.PreparedTransactions;
import io.howdah.rpc.Finish;
import io.howdah.rpc.Step;
import java.util.List;

/**
 * Commits one transaction on every server, or on none.
 *
 * <p>One writer commits directly. With several, the workers prepare, and the catalog's own commit, which holds a
 * commit record, is the decision. The record is inserted before anything is prepared: {@link Recovery} learns from
 * waiting on it whether the transaction is still under way.
 */
final class Commit {
    private static final String IDLE_IN_TRANSACTION_TIMEOUT = "25P03";
    private static final Step COMMIT =
            Step.newBuilder().setCommit(Steps.NOTHING).build();
    private static final Step ROLLBACK = Steps.execute("ROLLBACK");

    private final Transaction transaction;
    private final CommitGate gate;
    private final List<Participant> writers;
    private final String gid;
    private boolean mayHaveCommitted;

    Commit(Transaction transaction, CommitGate gate, List<Participant> writers) {
        this.transaction = transaction;
        this.gate = gate;
        this.writers = writers;
        this.gid = PreparedTransactions.PREFIX + transaction.id();
    }

    void run(CommitMeters meters) {
        long start = System.nanoTime();
        if (writers.size() == 1) {
            decide(writers.getFirst());
            CommitMeters.since(start, meters.onePhase);
        } else if (writers.size() > 1) {
            inTwoPhases(writers.stream()
                    .filter(writer -> !writer.server.isCatalog())
                    .toList());
            CommitMeters.since(start, meters.twoPhase);
        }
    }

    private void inTwoPhases(List<Participant> workers) {
        Participant catalog = transaction.join(Server.CATALOG);
        // Deferred checks may wait for a lock, which nobody may do inside the gate.
        catalog.queue("SET CONSTRAINTS ALL IMMEDIATE");
        catalog.queue(
                "SELECT pg_catalog.set_config('synchronous_commit', 'on', true) WHERE pg_catalog.current_setting('synchronous_commit') = 'off'");
        // Recovery finds the backend by this name, if this coordinator hangs before it decides.
        catalog.queue("SET LOCAL application_name = " + Quote.literal(gid));
        transaction.asSystem(
                Server.CATALOG,
                "INSERT INTO howdah.commit_record VALUES ($1, $2::integer[])",
                gid,
                Quote.array(workers.stream()
                        .map(w -> Integer.toString(w.server.id()))
                        .toList()));
        try {
            // With synchronous_commit off a prepare is still flushed, so the user's setting cannot undo one.
            transaction.callAll(
                    workers.stream().map(w -> w.server).toList(),
                    server -> List.of(
                            Step.newBuilder().setPrepare(server.label(gid)).build()));
            gate.whileNoneReads(gid, transaction.cancellation(), () -> {
                decide(catalog);
                return finish(workers, true);
            });
        } catch (SqlError e) {
            if (!mayHaveCommitted) {
                finish(workers, false);
            }
            throw e;
        }
    }

    private void decide(Participant participant) {
        mayHaveCommitted = !participant.isLost();
        try {
            transaction.call(participant.server, List.of(COMMIT));
            participant.begun = false;
        } catch (SqlError e) {
            // Any error can be a dying server's last, so only a connection that lives on shows that the commit failed.
            if (!mayHaveCommitted || e.is(IDLE_IN_TRANSACTION_TIMEOUT) || rollsBack(participant)) {
                mayHaveCommitted = false;
                throw e;
            }
            throw new SqlError(
                            SqlState.TRANSACTION_RESOLUTION_UNKNOWN,
                            "it is not known whether the transaction committed")
                    .withDetail(e.getMessage() + ". The transaction is either whole or absent.")
                    .on(e.failure().getNode());
        }
    }

    private static boolean rollsBack(Participant participant) {
        participant.dropQueued();
        return succeeds(() -> participant.call(List.of(ROLLBACK)));
    }

    /** Returns whether all finished. Recovery finishes the rest. */
    private boolean finish(List<Participant> workers, boolean commit) {
        return !Parallel.map(workers, worker -> finish(worker, commit), () -> {})
                .contains(false);
    }

    private boolean finish(Participant worker, boolean commit) {
        String name = worker.server.label(gid);
        Step finish = Step.newBuilder()
                .setFinish(Finish.newBuilder().setGid(name).setCommit(commit))
                .build();
        worker.dropQueued();
        // A worker that never got to prepare still has its transaction open.
        if (succeeds(() -> worker.call(commit ? List.of(finish) : List.of(ROLLBACK, finish)))) {
            worker.begun = false;
            return true;
        }
        // The worker may be well, and not yet know that this connection is not. It would serve the old rows.
        return commit && succeeds(() -> gate.finish(worker.server, name, true));
    }

    private static boolean succeeds(Runnable work) {
        try {
            work.run();
            return true;
        } catch (SqlError e) {
            return false;
        }
    }
}
