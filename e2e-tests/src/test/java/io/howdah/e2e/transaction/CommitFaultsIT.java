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
    /** A lock on this table keeps a worker from preparing. */
    static final String TURNSTILE = """
            CREATE TABLE turnstile (id int PRIMARY KEY) DISTRIBUTED REPLICATED;
            CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS
              'BEGIN PERFORM FROM turnstile; RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER pause AFTER UPDATE ON accounts INITIALLY DEFERRED
              FOR EACH ROW EXECUTE FUNCTION pause()
            """;

    private static TestCluster cluster;
    private static Accounts accounts;

    enum Step {
        /** Nothing is prepared. */
        RECORDING,
        /** The first worker has prepared. */
        PREPARING,
        /** Both have. */
        PREPARED,
        /** The decision is durable, and the coordinator has not heard so. */
        DECIDING,
        /** The first worker has committed. */
        FINISHING
    }

    enum Victim {
        COORDINATOR,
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
        accounts.run(TURNSTILE);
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
    void aTransferIsWholeOrAbsentAsItsClientWasTold(Victim victim, Step step, Told told, int moved) throws Exception {
        cluster.restart();
        int source = balance("worker-1");
        int target = balance("worker-2");
        HowdahSession session = accounts.session();
        session.run("BEGIN; " + accounts.transfer());

        Hold hold = switch (step) {
            case RECORDING -> Hold.lock(accounts, "catalog", "LOCK howdah.commit_record IN SHARE MODE");
            case PREPARING -> Hold.lock(accounts, "worker-2", "LOCK " + accounts.schema + ".turnstile");
            case PREPARED, FINISHING -> Hold.gate(accounts);
            case DECIDING -> Hold.durableCommits(accounts, "catalog");
        };
        CompletableFuture<Told> commit = inBackground(() -> commit(session));
        try {
            hold.awaitWaiter();
            if (step == Step.PREPARING) {
                accounts.awaitSome("worker-1", "pg_prepared_xacts");
            } else if (step == Step.FINISHING) {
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
            case WORKER -> cluster.service("worker-2").kill();
            case WORKER_POSTGRES -> cluster.postgres("worker-2").kill();
            case CATALOG -> cluster.postgres("catalog").kill();
        }
    }
}
