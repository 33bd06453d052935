package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.PostgresErrors;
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
    private static final Step COMMIT =
            Step.newBuilder().setCommit(Steps.NOTHING).build();

    private final Transaction transaction;
    private final CommitGate gate;
    private final List<Participant> writers;
    private final String gid;

    Commit(Transaction transaction, CommitGate gate, List<Participant> writers) {
        this.transaction = transaction;
        this.gate = gate;
        this.writers = writers;
        this.gid = PreparedTransactions.PREFIX + transaction.id();
    }

    void run() {
        if (writers.size() == 1) {
            decide(writers.getFirst());
        } else if (writers.size() > 1) {
            inTwoPhases(writers.stream()
                    .filter(writer -> !writer.server.isCatalog())
                    .toList());
        }
    }

    private void inTwoPhases(List<Participant> workers) {
        Participant catalog = transaction.join(Server.CATALOG);
        // Deferred checks may wait for a lock, which nobody may do inside the gate.
        catalog.queue("SET CONSTRAINTS ALL IMMEDIATE");
        catalog.queue(
                "SELECT pg_catalog.set_config('synchronous_commit', 'on', true) WHERE pg_catalog.current_setting('synchronous_commit') = 'off'");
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
            gate.whileNoneReads(gid, () -> {
                decide(catalog);
                return finish(workers, true);
            });
        } catch (SqlError e) {
            if (!e.is(SqlState.TRANSACTION_RESOLUTION_UNKNOWN)) {
                finish(workers, false);
            }
            throw e;
        }
    }

    private void decide(Participant participant) {
        boolean lostBefore = participant.isLost();
        try {
            transaction.call(participant.server, List.of(COMMIT));
            participant.begun = false;
        } catch (SqlError e) {
            if (lostBefore || !PostgresErrors.isConnectionLoss(e)) {
                throw e;
            }
            throw new SqlError(
                            SqlState.TRANSACTION_RESOLUTION_UNKNOWN,
                            "it is not known whether the transaction committed")
                    .withDetail(e.getMessage() + ". The transaction is either whole or absent.")
                    .on(e.failure().getNode());
        }
    }

    /** Returns whether all finished. Recovery finishes the rest. */
    private boolean finish(List<Participant> workers, boolean commit) {
        return !Parallel.map(
                        workers,
                        worker -> {
                            Step finish = Step.newBuilder()
                                    .setFinish(Finish.newBuilder()
                                            .setGid(worker.server.label(gid))
                                            .setCommit(commit))
                                    .build();
                            try {
                                // A worker that never got to prepare still has its transaction open.
                                worker.call(commit ? List.of(finish) : List.of(Steps.execute("ROLLBACK"), finish));
                                worker.begun = false;
                                return true;
                            } catch (SqlError e) {
                                return false;
                            }
                        },
                        () -> {})
                .contains(false);
    }
}
