package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement that has been quick takes fewer rounds. These make one slow, or make it fail, when it next runs. */
class QuickStatementsIT {
    /** Enough for the services to run it at their usual speed. */
    private static final int REPEATS = 300;

    private static final String READ = "SELECT sum(balance) FROM accounts LEFT JOIN flags USING (id)";

    private Accounts accounts;

    @BeforeEach
    void addTables() throws Exception {
        accounts = new Accounts(TestCluster.shared());
        accounts.run("""
                CREATE TABLE flags (id int, flag int) DISTRIBUTED BY (id);
                CREATE TABLE seen (id int PRIMARY KEY, balance int) DISTRIBUTED BY (id);
                INSERT INTO seen TABLE accounts
                """);
    }

    @AfterEach
    void dropTables() {
        accounts.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadThatStallsOnOneWorkerSeesOneMoment(boolean inBlock) {
        try (HowdahSession session = accounts.session()) {
            if (inBlock) {
                session.run("BEGIN");
            }
            repeat(session, READ);
            if (inBlock) {
                session.run("COMMIT; BEGIN");
            }
            assertThat(acrossATransfer(session, READ).value()).isEqualTo(Accounts.TOTAL);
        }
    }

    @Test
    void soDoesAWrite() {
        String copy =
                "UPDATE seen s SET balance = a.balance FROM accounts a LEFT JOIN flags USING (id) WHERE a.id = s.id";
        try (HowdahSession session = accounts.session()) {
            repeat(session, copy);
            assertThat(acrossATransfer(session, copy).rowCount()).isEqualTo(Accounts.COUNT);
            assertThat(session.run("SELECT sum(balance) FROM seen").value()).isEqualTo(Accounts.TOTAL);
        }
    }

    @Test
    void aReadThatTurnsOutLongGivesEveryRow() {
        String read = "SELECT repeat('x', 100), g FROM accounts, generate_series(1, $1) g";
        try (HowdahSession session = accounts.session()) {
            for (int i = 0; i < REPEATS; i++) {
                session.run(read, 1);
            }
            assertThat(session.run(read, 500).rows()).hasSize(500 * Accounts.COUNT);
        }
    }

    @Test
    void aWriteThatFindsRowsOnOneWorkerCommitsThereAlone() {
        String key = accounts.keyOn("worker-2");
        try (HowdahSession session = accounts.session();
                PostgresSession other = accounts.cluster.connect("worker-1")) {
            other.run("BEGIN; LOCK howdah.commit_record IN SHARE MODE");
            session.run("SET lock_timeout = '5s'");
            session.run("UPDATE accounts SET balance = 7 WHERE id + 0 = " + key);
            other.run("ROLLBACK");
            assertThat(session.run(accounts.balanceOn("worker-2")).value()).isEqualTo("7");
        }
    }

    /** Has the statement wait on the second worker, until a transfer has committed on both. */
    private Answer.Rows acrossATransfer(HowdahSession session, String statement) {
        try (PostgresSession blocker = accounts.cluster.connect("worker-2")) {
            blocker.run("BEGIN; LOCK " + accounts.schema + ".flags");
            CompletableFuture<Answer.Rows> answer = inBackground(() -> session.run(statement));
            accounts.awaitSome(
                    "worker-2", "pg_locks WHERE NOT granted AND waitstart < clock_timestamp() - interval '20 ms'");
            accounts.run(accounts.transfer());
            blocker.run("COMMIT");
            return answer.join();
        }
    }

    private static void repeat(HowdahSession session, String statement) {
        for (int i = 0; i < REPEATS; i++) {
            session.run(statement);
        }
    }
}
