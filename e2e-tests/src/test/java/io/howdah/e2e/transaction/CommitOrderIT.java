package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commits have one order, for every holder of a lock and for every reader. */
class CommitOrderIT {
    private static final int CLIENTS = 4;
    private static final int ROUNDS = 40;
    private static final int READS = 300;

    private static Accounts accounts;

    @BeforeAll
    static void createTables() throws Exception {
        accounts = new Accounts(TestCluster.shared());
        accounts.run("""
                CREATE TABLE here AS SELECT 0 AS n;
                CREATE TABLE everywhere (id int PRIMARY KEY, n int) DISTRIBUTED REPLICATED;
                INSERT INTO everywhere VALUES (1, 0)
                """);
    }

    @AfterAll
    static void dropTables() {
        accounts.close();
    }

    /** A number on some server. */
    private record Cell(String table, String column, String where) {
        static Cell named(String place) {
            return switch (place) {
                case "local" -> new Cell("here", "n", "true");
                case "reference" -> new Cell("everywhere", "n", "id = 1");
                default -> new Cell("accounts", "balance", "id = " + accounts.keyOn(place));
            };
        }

        String read() {
            return "SELECT " + column + " FROM " + table + " WHERE " + where;
        }

        String set(int value) {
            return "UPDATE " + table + " SET " + column + " = " + value + " WHERE " + where;
        }
    }

    @ParameterizedTest(name = "a counter on {1} under {0}")
    @CsvSource(textBlock = """
            advisory,  worker-1
            local,     worker-1
            reference, worker-2
            worker-1,  worker-2
            worker-2,  worker-1
            worker-2,  local
            worker-1,  reference
            """)
    void aLockExcludes(String lock, String place) {
        Cell counter = Cell.named(place);
        String locking = lock.equals("advisory")
                ? "SELECT pg_advisory_xact_lock(7)"
                : Cell.named(lock).read() + " FOR UPDATE";
        accounts.run(counter.set(0));
        IntStream.range(0, CLIENTS)
                .mapToObj(client -> inBackground(() -> count(locking, counter)))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(accounts.firstAnswer(counter.read())).isEqualTo(Integer.toString(CLIENTS * ROUNDS));
    }

    private static boolean count(String locking, Cell counter) {
        try (HowdahSession session = accounts.session()) {
            for (int round = 0; round < ROUNDS; round++) {
                int seen = number(session, "BEGIN; " + locking + "; " + counter.read());
                session.run(counter.set(seen + 1) + "; COMMIT");
            }
            return true;
        }
    }

    @ParameterizedTest(name = "{0} and {1}")
    @CsvSource({"worker-1, worker-2", "local, worker-2", "reference, worker-1"})
    void whoeverSawHalfOfACommitSeesTheRest(String one, String other) {
        Cell first = Cell.named(one);
        Cell second = Cell.named(other);
        besideWrites((writer, n) -> writer.run(first.set(n) + "; " + second.set(n)), reader -> {
            List<Integer> seen = Stream.of(first, second, first)
                    .map(cell -> number(reader, cell.read()))
                    .toList();
            assertThat(seen).isSorted();
        });
    }

    @ParameterizedTest(name = "{0}, then {1}")
    @CsvSource({"worker-1, worker-2", "worker-2, worker-1", "local, worker-1", "worker-2, local"})
    void noStatementSeesALaterCommitWithoutAnEarlierOne(String one, String other) {
        Cell earlier = Cell.named(one);
        Cell later = Cell.named(other);
        String lead = "SELECT (" + earlier.read() + ") - (" + later.read() + ")";
        besideWrites(
                (writer, n) -> {
                    writer.run(earlier.set(n));
                    writer.run(later.set(n));
                },
                reader -> assertThat(number(reader, lead)).isBetween(0, 1));
    }

    private static void besideWrites(ObjIntConsumer<HowdahSession> write, Consumer<HowdahSession> read) {
        AtomicBoolean stop = new AtomicBoolean();
        AtomicInteger written = new AtomicInteger();
        try (HowdahSession writer = accounts.session();
                HowdahSession reader = accounts.session()) {
            write.accept(writer, 0);
            CompletableFuture<Boolean> writing = inBackground(() -> {
                while (!stop.get()) {
                    write.accept(writer, written.incrementAndGet());
                }
                return true;
            });
            try {
                for (int reads = 0; (reads < READS || written.get() < ROUNDS) && !writing.isDone(); reads++) {
                    read.accept(reader);
                }
            } finally {
                stop.set(true);
                writing.join();
            }
        }
    }

    private static int number(HowdahSession session, String query) {
        return Integer.parseInt(session.run(query).value());
    }
}
