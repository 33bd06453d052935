package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Money keeps moving between workers, a local table and a reference table, and no statement may see it part-way. */
class AtomicVisibilityIT {
    private static final int READS = 15;
    private static final String EVERYWHERE =
            "(SELECT sum(balance) FROM accounts) + (SELECT balance FROM till) + (SELECT balance FROM fund)";
    private static final AtomicBoolean STOP = new AtomicBoolean();
    private static final AtomicLong TRANSFERS = new AtomicLong();

    private static Accounts accounts;
    private static List<CompletableFuture<Boolean>> writers;

    @BeforeAll
    static void startTransfers() throws Exception {
        accounts = new Accounts(TestCluster.shared());
        accounts.run("""
                CREATE TABLE till AS SELECT 0 AS balance;
                CREATE TABLE fund (id int PRIMARY KEY, balance int) DISTRIBUTED REPLICATED;
                INSERT INTO fund VALUES (1, 0);
                CREATE TABLE cards (card int, account int) DISTRIBUTED BY (card);
                INSERT INTO cards SELECT id * 7 + 1, id FROM accounts;
                CREATE TABLE seen (id int PRIMARY KEY, balance int) DISTRIBUTED BY (id);
                INSERT INTO seen SELECT id, 0 FROM accounts;
                CREATE TABLE notes (total bigint) DISTRIBUTED BY (total)
                """);
        String debit = "UPDATE accounts SET balance = balance - 1 WHERE id = ";
        writers = Stream.of(
                        accounts.transfer(),
                        debit + accounts.keyOn("worker-1", 1) + "; UPDATE till SET balance = balance + 1",
                        debit + accounts.keyOn("worker-2", 1) + "; UPDATE fund SET balance = balance + 1")
                .map(transfer -> inBackground(() -> repeat(transfer)))
                .toList();
    }

    private static boolean repeat(String transfer) {
        try (HowdahSession session = accounts.session()) {
            while (!STOP.get()) {
                session.run(transfer);
                TRANSFERS.incrementAndGet();
            }
            return true;
        }
    }

    @AfterAll
    static void stopTransfers() {
        STOP.set(true);
        writers.forEach(CompletableFuture::join);
        accounts.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT " + EVERYWHERE,
                "SELECT sum(balance) FROM (TABLE till UNION ALL SELECT balance FROM fund UNION ALL SELECT balance FROM accounts) b",
                "SELECT sum(a.balance) + max(f.balance) + max(t.balance) FROM accounts a JOIN cards c ON c.account = a.id, fund f, till t",
                "SELECT sum(b.balance) + (TABLE till) + (SELECT balance FROM fund) FROM accounts a JOIN accounts b ON b.id = a.id % 20 + 1",
                "INSERT INTO notes SELECT " + EVERYWHERE + " RETURNING total"
            })
    void aStatementSeesOneMoment(String query) {
        check(session -> assertThat(session.run(query).value()).isEqualTo(Accounts.TOTAL));
    }

    @Test
    void soDoesOneInABlockThatHasWritten() {
        check(session -> {
            session.run("BEGIN; UPDATE seen SET balance = 0");
            assertThat(session.run("SELECT " + EVERYWHERE).value()).isEqualTo(Accounts.TOTAL);
            session.run("ROLLBACK");
        });
    }

    @Test
    void repeatableReadSeesOneMomentInAllOfItsStatements() {
        check(session -> {
            session.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL app.reader = 'audit'");
            int total = Stream.of(
                            "SELECT sum(balance) FROM accounts WHERE id <> " + accounts.keyOn("worker-2"),
                            "TABLE till",
                            accounts.balanceOn("worker-2"),
                            "SELECT balance FROM fund")
                    .mapToInt(query -> Integer.parseInt(session.run(query).value()))
                    .sum();
            assertThat(total).hasToString(Accounts.TOTAL);
            session.run("COMMIT");
        });
    }

    /** The first two read only colocated rows, so each worker's own write takes its snapshot. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE seen s SET balance = a.balance FROM accounts a WHERE a.id = s.id",
                "INSERT INTO seen SELECT * FROM accounts ON CONFLICT (id) DO UPDATE SET balance = excluded.balance",
                "UPDATE seen s SET balance = a.balance FROM cards c, accounts a WHERE c.account = s.id AND a.id * 7 + 1 = c.card"
            })
    void aWriteOnSeveralWorkersSeesOneMoment(String copy) {
        String pair = "SELECT sum(balance) FROM seen WHERE id IN (%s, %s)"
                .formatted(accounts.keyOn("worker-1"), accounts.keyOn("worker-2"));
        check(session -> {
            session.run(copy);
            assertThat(session.run(pair).value()).isEqualTo("200");
        });
    }

    /** Reads until there have been enough reads, and enough transfers beside them. */
    private static void check(Consumer<HowdahSession> read) {
        long enough = TRANSFERS.get() + READS;
        try (HowdahSession session = accounts.session()) {
            for (int reads = 0; reads < READS || TRANSFERS.get() < enough; reads++) {
                assertThat(writers).noneMatch(CompletableFuture::isDone);
                read.accept(session);
            }
        }
    }
}
