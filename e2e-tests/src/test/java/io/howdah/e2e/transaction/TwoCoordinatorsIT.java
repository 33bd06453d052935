package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class TwoCoordinatorsIT {
    private static Accounts accounts;
    private static TestCluster.Coordinator second;

    @BeforeAll
    static void startSecondCoordinator() throws Exception {
        accounts = new Accounts(TestCluster.killable());
        second = accounts.cluster.startCoordinator();
    }

    @AfterAll
    static void stopSecondCoordinator() throws Exception {
        second.close();
        accounts.close();
    }

    private static HowdahSession onSecond() {
        return new HowdahSession(second.admin()).inSchema(accounts.schema);
    }

    @Test
    void eachSeesTheOthersDdlThoughItHasAPlan() {
        try (HowdahSession writer = accounts.session();
                HowdahSession reader = onSecond()) {
            writer.run("CREATE TABLE t (k int, v int); INSERT INTO t SELECT g, g FROM generate_series(1, 10) g");
            List<String> queries = List.of("SELECT * FROM t WHERE k = 3", "SELECT * FROM t ORDER BY k");
            for (String change : List.of(
                    "SELECT create_distributed_table('t', 'k')",
                    "ALTER TABLE t ADD COLUMN w text DEFAULT 'new'",
                    "DROP TABLE t; CREATE TABLE t AS SELECT g AS k, -g AS v FROM generate_series(1, 10) g DISTRIBUTED BY (v)",
                    "SELECT undistribute_table('t')",
                    "DROP TABLE t")) {
                queries.forEach(reader::run);
                writer.run(change);
                for (String query : queries) {
                    assertThat(reader.attempt(query).differenceFrom(writer.attempt(query), true))
                            .as(change)
                            .isEmpty();
                }
            }
            reader.run("CREATE TABLE t AS SELECT 3 AS k DISTRIBUTED BY (k)");
            assertThat(writer.run(queries.getFirst()).value()).isEqualTo("3");
        }
    }

    @Test
    void aCycleBetweenThemHasOneVictim() {
        DeadlockIT.assertOneVictim(
                List.of(accounts.session(), onSecond()),
                List.of(accounts.add("worker-1", 0), accounts.add("worker-2", 0)));
        DeadlockIT.assertOneVictim(
                List.of(onSecond(), accounts.session()),
                List.of("SELECT pg_advisory_xact_lock(1)", accounts.add("worker-2", 0)));
    }

    @Test
    void oneUndoesTheCommitThatTheOtherHangsIn() throws Exception {
        try (HowdahSession session = onSecond()) {
            session.run("BEGIN; " + accounts.transfer());
            Hold gate = Hold.gate(accounts, "worker-2");
            CompletableFuture<Answer.Failed> commit = inBackground(() -> session.fail("COMMIT"));
            gate.awaitWaiter();
            signalSecond("STOP");
            try {
                gate.release();
                accounts.awaitNothingLeftOfAnyCommit();
                accounts.firstAnswer(accounts.add("worker-1", 0) + " RETURNING balance");
            } finally {
                signalSecond("CONT");
            }
            commit.join();
            assertThat(accounts.firstAnswer("SELECT count(*) FROM accounts WHERE balance <> 100"))
                    .isEqualTo("0");
            // Until it has noticed, the coordinator still holds connections that the servers gave up.
            eventually().until(() -> session.attempt(Accounts.SUM) instanceof Answer.Rows);
        }
    }

    private static void signalSecond(String signal) throws IOException, InterruptedException {
        String pid = Long.toString(second.service().pid().orElseThrow());
        assertThat(new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, pid)
                        .start()
                        .waitFor())
                .isZero();
    }
}
