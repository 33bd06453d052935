package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.os.Failure;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds a transfer between two workers at each step of its commit, and kills each kind of process there. */
class CommitFaultsIT {
    private static TestCluster cluster;
    private static Accounts accounts;

    enum Step {
        /** Nothing is prepared. */
        RECORDING,
        /** The second worker has prepared, and the coordinator has not heard so. */
        PREPARING,
        /** All is prepared, and the commit waits at its last gate. */
        PREPARED,
        /** The decision is durable, and the coordinator has not heard so. */
        DECIDING,
        /** The first worker has committed. */
        FINISHING
    }

    enum Victim {
        COORDINATOR,
        FIRST_WORKER,
        FIRST_POSTGRES,
        WORKER,
        WORKER_POSTGRES,
        CATALOG
    }

    enum Told {
        COMMITTED,
        FAILED,
        UNKNOWN,
        NOTHING
    }

    @BeforeAll
    static void createAccounts() throws Exception {
        cluster = TestCluster.killable();
        accounts = new Accounts(cluster);
        accounts.run("CREATE TABLE log (entry int)");
    }

    @AfterAll
    static void dropAccounts() throws Exception {
        cluster.restart();
        accounts.close();
    }

    @ParameterizedTest(name = "{0} at {1}")
    @CsvSource(textBlock = """
            CATALOG,         RECORDING, FAILED,    0
            CATALOG,         PREPARING, FAILED,    0
            CATALOG,         PREPARED,  FAILED,    0
            CATALOG,         DECIDING,  UNKNOWN,   1
            CATALOG,         FINISHING, COMMITTED, 1
            WORKER_POSTGRES, RECORDING, FAILED,    0
            WORKER_POSTGRES, PREPARING, FAILED,    0
            WORKER_POSTGRES, PREPARED,  COMMITTED, 1
            WORKER_POSTGRES, DECIDING,  COMMITTED, 1
            WORKER_POSTGRES, FINISHING, COMMITTED, 1
            WORKER,          RECORDING, FAILED,    0
            WORKER,          PREPARING, FAILED,    0
            WORKER,          PREPARED,  COMMITTED, 1
            WORKER,          DECIDING,  COMMITTED, 1
            WORKER,          FINISHING, COMMITTED, 1
            COORDINATOR,     RECORDING, NOTHING,   0
            COORDINATOR,     PREPARING, NOTHING,   0
            COORDINATOR,     PREPARED,  NOTHING,   0
            COORDINATOR,     DECIDING,  NOTHING,   1
            COORDINATOR,     FINISHING, NOTHING,   1
            """)
    void aTransferThatTheCatalogDecidesIsWholeOrAbsentAsItsClientWasTold(Victim victim, Step step, Told told, int moved)
            throws Exception {
        cluster.restart();
        int logged = Integer.parseInt(accounts.firstAnswer("SELECT count(*) FROM log"));
        check("catalog", "INSERT INTO log VALUES (1); ", victim, step, told, moved);
        assertThat(accounts.firstAnswer("SELECT count(*) FROM log")).isEqualTo(Integer.toString(logged + moved));
    }

    @ParameterizedTest(name = "{0} at {1}")
    @CsvSource(textBlock = """
            CATALOG,         PREPARED,  COMMITTED, 1
            FIRST_POSTGRES,  PREPARING, UNKNOWN,   0
            FIRST_POSTGRES,  DECIDING,  UNKNOWN,   1
            FIRST_POSTGRES,  FINISHING, COMMITTED, 1
            FIRST_WORKER,    PREPARED,  UNKNOWN,   0
            FIRST_WORKER,    DECIDING,  UNKNOWN,   1
            WORKER_POSTGRES, PREPARING, FAILED,    0
            WORKER_POSTGRES, PREPARED,  COMMITTED, 1
            WORKER,          DECIDING,  COMMITTED, 1
            COORDINATOR,     RECORDING, NOTHING,   0
            COORDINATOR,     PREPARING, NOTHING,   0
            COORDINATOR,     DECIDING,  NOTHING,   1
            """)
    void soIsOneThatAWorkerDecides(Victim victim, Step step, Told told, int moved) throws Exception {
        cluster.restart();
        check("worker-1", "", victim, step, told, moved);
    }

    private static void check(String decider, String more, Victim victim, Step step, Told told, int moved)
            throws Exception {
        int source = balance("worker-1");
        int target = balance("worker-2");
        accounts.awaitNothingLeftOfAnyCommit();
        HowdahSession session = accounts.session();
        session.run("BEGIN; " + more + accounts.transfer());

        Hold hold = switch (step) {
            case RECORDING -> Hold.lock(accounts, decider, "LOCK howdah.commit_record IN SHARE MODE");
            case PREPARING -> Hold.durableCommits(accounts, "worker-2");
            case PREPARED, FINISHING -> Hold.gate(accounts, "worker-1");
            case DECIDING -> Hold.durableCommits(accounts, decider);
        };
        CompletableFuture<Told> commit = inBackground(() -> commit(session));
        try {
            hold.awaitWaiter();
            if (step == Step.FINISHING) {
                Hold gate = hold;
                hold = Hold.durableCommits(accounts, "worker-2");
                gate.release();
                hold.awaitWaiter();
                accounts.awaitNone("worker-1", "pg_prepared_xacts");
            }
            kill(victim);
        } finally {
            hold.release();
        }
        assertThat(commit.join()).isEqualTo(told);

        cluster.restart();
        assertThat(balance("worker-2")).isEqualTo(target + moved);
        assertThat(balance("worker-1")).isEqualTo(source - moved);
        accounts.awaitNothingLeftOfAnyCommit();
        assertThat(accounts.firstAnswer(Accounts.SUM)).isEqualTo(Accounts.TOTAL);
        session.close();
    }

    @Test
    void aLoneWorkersCommitThatIsNotReportedIsUnknown() throws Exception {
        cluster.restart();
        int before = balance("worker-2");
        try (HowdahSession session = accounts.session()) {
            session.run("BEGIN; " + accounts.add("worker-2", 1)
                    + "; UPDATE accounts SET balance = balance - 1 WHERE id = " + accounts.keyOn("worker-2", 1));
            Hold hold = Hold.durableCommits(accounts, "worker-2");
            CompletableFuture<Told> commit = inBackground(() -> commit(session));
            try {
                hold.awaitWaiter();
                kill(Victim.WORKER_POSTGRES);
            } finally {
                hold.release();
            }
            assertThat(commit.join()).isEqualTo(Told.UNKNOWN);
        }
        assertThat(balance("worker-2")).isEqualTo(before + 1);
    }

    private static int balance(String worker) {
        return Integer.parseInt(accounts.firstAnswer(accounts.balanceOn(worker)));
    }

    private static Told commit(HowdahSession session) {
        try {
            return switch (session.attempt("COMMIT")) {
                case Answer.Rows done -> Told.COMMITTED;
                case Answer.Failed failed -> failed.sqlState().equals("08007") ? Told.UNKNOWN : Told.FAILED;
            };
        } catch (Failure connectionBroke) {
            return Told.NOTHING;
        }
    }

    private static void kill(Victim victim) throws IOException, InterruptedException {
        switch (victim) {
            case COORDINATOR -> cluster.service("coordinator").kill();
            case FIRST_WORKER -> cluster.service("worker-1").kill();
            case FIRST_POSTGRES -> cluster.postgres("worker-1").kill();
            case WORKER -> cluster.service("worker-2").kill();
            case WORKER_POSTGRES -> cluster.postgres("worker-2").kill();
            case CATALOG -> cluster.postgres("catalog").kill();
        }
    }
}
