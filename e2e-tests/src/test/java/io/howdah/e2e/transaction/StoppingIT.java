package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.howdah.cli.client.ApiError;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a statement is stopped, none of its tasks goes on. */
class StoppingIT {
    private static final String SLEEPERS = "pg_stat_activity WHERE wait_event = 'PgSleep'";
    private static final String READ = "SELECT count(*) FROM accounts WHERE slow(id)";
    private static final String WRITE = "UPDATE accounts SET balance = 0 WHERE slow(id)";

    private static Accounts accounts;

    @BeforeAll
    static void createAccounts() throws Exception {
        accounts = new Accounts(TestCluster.shared());
        accounts.run("""
                CREATE FUNCTION slow(int) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
                  'BEGIN PERFORM pg_sleep(3600); RETURN true; END';
                CREATE TABLE others (id int) DISTRIBUTED BY (id)
                """);
    }

    @AfterEach
    void nothingGoesOn() {
        accounts.cluster.servers().forEach(server -> accounts.awaitNone(server, SLEEPERS));
        assertThat(accounts.firstAnswer(Accounts.SUM)).isEqualTo(Accounts.TOTAL);
    }

    @AfterAll
    static void dropAccounts() {
        accounts.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                READ,
                WRITE,
                "SELECT count(*) FROM accounts a JOIN accounts b ON a.balance = b.balance WHERE slow(a.id)"
            })
    void byACancel(String statement) {
        try (HowdahSession session = accounts.session()) {
            cancel(session, statement);
            session.run("BEGIN; " + accounts.transfer() + "; SAVEPOINT s");
            cancel(session, statement);
            session.run("ROLLBACK TO s");
            assertThat(session.run("SELECT count(*) FROM accounts WHERE balance <> 100")
                            .value())
                    .isEqualTo("2");
        }
    }

    private static void cancel(HowdahSession session, String statement) {
        CompletableFuture<Answer.Failed> answer = start(session, statement);
        session.client().cancel();
        assertThat(answer.join().sqlState()).isEqualTo("57014");
    }

    private static CompletableFuture<Answer.Failed> start(HowdahSession session, String statement) {
        CompletableFuture<Answer.Failed> answer = inBackground(() -> session.fail(statement));
        accounts.cluster.workers().forEach(worker -> accounts.awaitSome(worker, SLEEPERS));
        return answer;
    }

    @ParameterizedTest
    @ValueSource(strings = {READ, WRITE})
    void byATimeOut(String statement) {
        try (HowdahSession session = accounts.session()) {
            Map<String, Object> request =
                    Map.of("sql", statement, "session", session.client().id(), "timeoutMs", 500);
            assertThatExceptionOfType(ApiError.class)
                    .isThrownBy(() -> accounts.cluster.admin().post("/v1/query", request))
                    .withMessageContaining("statement timeout (57014)");
            assertThat(session.fail("SET statement_timeout = '500ms'; " + statement)
                            .sqlState())
                    .isEqualTo("57014");
        }
    }

    @Test
    void evenWhileItWaitsToCommit() throws Exception {
        Hold gate = Hold.gate(accounts, "worker-1");
        try (HowdahSession session = accounts.session()) {
            CompletableFuture<Answer.Failed> answer = inBackground(() -> session.fail(accounts.transfer()));
            gate.awaitWaiter();
            session.client().cancel();
            assertThat(answer.join().sqlState()).isEqualTo("57014");
            accounts.awaitNothingLeftOfAnyCommit();
        } finally {
            gate.release();
        }
    }

    @Test
    void aStatementThatIsStoppedAtTheGateLeavesItsSavepointWhole() throws Exception {
        Hold gate = Hold.gate(accounts, "worker-1");
        try (HowdahSession committer = accounts.session();
                HowdahSession reader = accounts.session()) {
            CompletableFuture<Answer.Failed> commit = inBackground(() -> committer.fail(accounts.transfer()));
            gate.awaitWaiter();
            reader.run("BEGIN; SAVEPOINT s; SET LOCAL statement_timeout = '200ms'");
            assertThat(reader.fail(accounts.balanceOn("worker-2")).sqlState()).isEqualTo("57014");
            committer.client().cancel();
            commit.join();
            assertThat(reader.run("ROLLBACK TO s; " + accounts.balanceOn("worker-2"))
                            .value())
                    .isEqualTo("100");
        } finally {
            gate.release();
        }
    }

    @Test
    void byAnErrorOnAnotherWorker() {
        try (HowdahSession session = accounts.session()) {

            String keys = String.join(
                    ",",
                    accounts.ask("worker-1", "SELECT id FROM " + accounts.schema + ".accounts")
                            .firstColumn());
            String query = "SELECT count(*) FROM accounts WHERE CASE WHEN id IN (" + keys
                    + ") THEN 1 / (id - id) = 1 ELSE slow(id) END";
            assertThat(session.fail(query).sqlState()).isEqualTo("22012");
        }
    }

    /** The last two sleep while they are planned. A hold would expire, and then fail its own statement. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                READ,
                WRITE,
                "SELECT count(*) FROM accounts WHERE (balance > 0) = slow(22)",
                "DELETE FROM accounts WHERE (balance > 0) = slow(22)"
            })
    void aLongStatementKeepsNoCommitWaiting(String statement) {
        try (HowdahSession session = accounts.session()) {
            CompletableFuture<Answer.Failed> answer = start(session, statement);
            accounts.run("SET statement_timeout = '4s'; INSERT INTO others SELECT generate_series(1, 20)");
            session.client().cancel();
            assertThat(answer.join().sqlState()).isEqualTo("57014");
        }
    }
}
