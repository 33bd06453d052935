package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlockIT {
    private static final String TILL = "UPDATE till SET balance = balance + 1";

    private static Accounts accounts;

    @BeforeAll
    static void createAccounts() throws Exception {
        accounts = new Accounts(TestCluster.shared());
        accounts.run("CREATE TABLE till AS SELECT 0 AS balance");
    }

    @AfterAll
    static void dropAccounts() {
        accounts.close();
    }

    @Test
    void aCycleAcrossWorkersHasOneVictim() {
        endACycleAcrossWorkers();
    }

    private void endACycleAcrossWorkers() {
        assertOneVictim(
                List.of(accounts.session(), accounts.session()),
                List.of(accounts.add("worker-1", 0), accounts.add("worker-2", 0)));
    }

    @Test
    void soHasOneThroughTheCatalog() {
        assertOneVictim(List.of(accounts.session(), accounts.session()), List.of(TILL, accounts.add("worker-1", 0)));
        assertOneVictim(
                List.of(accounts.session(), accounts.session(), accounts.session()),
                List.of(accounts.add("worker-1", 0), "SELECT pg_advisory_xact_lock(1)", accounts.add("worker-2", 0)));
    }

    /** Each session takes its own lock and then asks for the next one's. The youngest must lose. */
    static void assertOneVictim(List<HowdahSession> sessions, List<String> locks) {
        int count = sessions.size();
        IntStream.range(0, count).forEach(i -> sessions.get(i).run("BEGIN; " + locks.get(i)));
        List<CompletableFuture<String>> outcomes = IntStream.range(0, count)
                .mapToObj(i -> inBackground(() -> {
                    try (HowdahSession session = sessions.get(i)) {
                        Answer answer = session.attempt(locks.get((i + 1) % count) + "; COMMIT");
                        return answer instanceof Answer.Failed failed ? failed.sqlState() : "committed";
                    }
                }))
                .toList();
        List<String> expected = new ArrayList<>(Collections.nCopies(count - 1, "committed"));
        expected.add("40P01");
        assertThat(outcomes.stream().map(CompletableFuture::join)).isEqualTo(expected);
    }

    @Test
    void aMereWaitOutlastsTheDetector() {
        try (HowdahSession holder = accounts.session();
                HowdahSession middle = accounts.session();
                HowdahSession last = accounts.session()) {
            String first = "UPDATE accounts SET balance = balance WHERE id = " + accounts.keyOn("worker-1", 1);
            String second = "UPDATE accounts SET balance = balance WHERE id = " + accounts.keyOn("worker-2", 1);
            holder.run("BEGIN; " + first);
            middle.run("BEGIN; " + second);
            var waits =
                    List.of(inBackground(() -> middle.run(first + "; COMMIT")), inBackground(() -> last.run(second)));
            accounts.cluster.workers().forEach(worker -> accounts.awaitSome(worker, "pg_locks WHERE NOT granted"));

            // A cycle that began later has been ended, so the detector has looked at these waits too.
            endACycleAcrossWorkers();
            assertThat(waits).noneMatch(CompletableFuture::isDone);
            holder.run("COMMIT");
            waits.forEach(CompletableFuture::join);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE accounts ADD COLUMN note text; ALTER TABLE accounts DROP COLUMN note",
                "CREATE INDEX by_balance ON accounts (balance); DROP INDEX by_balance",
                "CREATE TABLE cards (id int REFERENCES accounts) DISTRIBUTED BY (id); DROP TABLE cards",
                "BEGIN; LOCK accounts IN SHARE MODE; COMMIT",
                "BEGIN; LOCK accounts; COMMIT"
            })
    void ddlWaitsForATransactionThatGoesOnToOtherServers(String ddl) {
        try (HowdahSession client = accounts.session();
                HowdahSession migration = accounts.session();
                HowdahSession later = accounts.session()) {
            client.run("BEGIN; SAVEPOINT s; " + accounts.add("worker-1", 0) + "; ROLLBACK TO s; "
                    + accounts.add("worker-2", 0));
            var migrated = inBackground(() -> migration.run(ddl));
            accounts.awaitSome("worker-2", "pg_locks WHERE NOT granted");
            var followed = inBackground(() -> later.run("BEGIN; " + accounts.transfer() + "; COMMIT"));
            accounts.awaitSome("worker-1", "pg_locks WHERE NOT granted");

            client.run(accounts.add("worker-1", 0) + "; " + Accounts.SUM);
            assertThat(List.of(migrated, followed)).noneMatch(CompletableFuture::isDone);
            client.run("COMMIT");
            migrated.join();
            followed.join();
        }
    }

    @Test
    void ddlOnAPartitionLeavesItsSiblingsAlone() {
        try (HowdahSession reader = accounts.session();
                HowdahSession migration = accounts.session();
                HowdahSession sibling = accounts.session()) {
            String key = " WHERE id = " + accounts.keyOn("worker-1");
            migration.run("""
                    CREATE TABLE days (id int, day int) PARTITION BY LIST (day) DISTRIBUTED BY (id);
                    CREATE TABLE monday PARTITION OF days FOR VALUES IN (1);
                    CREATE TABLE others PARTITION OF days DEFAULT
                    """);
            reader.run("BEGIN; SELECT FROM monday" + key);
            sibling.run("BEGIN; SELECT FROM others" + key);
            var truncated = inBackground(() -> migration.run("TRUNCATE monday"));
            accounts.awaitSome("worker-1", "pg_locks WHERE NOT granted");
            reader.run("COMMIT");
            truncated.join();
        }
    }

    @Test
    void aTableThatIsNotHadInTimeIsReportedAsSuch() {
        try (HowdahSession holder = accounts.session();
                HowdahSession waiter = accounts.session()) {
            holder.run("BEGIN; LOCK accounts IN SHARE MODE");
            assertThat(waiter.fail("SET lock_timeout = '50ms'; UPDATE accounts SET balance = 0")
                            .sqlState())
                    .isEqualTo("55P03");
            holder.run("ROLLBACK; BEGIN; " + accounts.add("worker-2", 0));
            assertThat(waiter.fail("SET lock_timeout = '50ms'; ALTER TABLE accounts ADD COLUMN note text")
                            .sqlState())
                    .isEqualTo("55P03");
        }
    }

    @Test
    void updatesOfTheSameRowsOnSeveralWorkersNeverDeadlock() {
        int before = Integer.parseInt(accounts.firstAnswer(Accounts.SUM));
        IntStream.range(0, 4)
                .mapToObj(client -> inBackground(() -> {
                    try (HowdahSession session = accounts.session()) {
                        for (int i = 0; i < 10; i++) {
                            assertThat(session.run("UPDATE accounts SET balance = balance + 1")
                                            .rowCount())
                                    .isEqualTo(Accounts.COUNT);
                        }
                        return true;
                    }
                }))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(accounts.firstAnswer(Accounts.SUM)).isEqualTo(Integer.toString(before + 40 * Accounts.COUNT));
    }
}
