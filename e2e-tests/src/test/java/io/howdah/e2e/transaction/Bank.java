package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.os.Failure;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Accounts whose keys keep changing, a ledger with a row for each transfer, and what clients were told. An account's
 * owner is its key's last three digits.
 */
final class Bank {
    static final String SCHEMA = """
            CREATE TABLE ledger (transfer bigint, source int, target int, amount int) DISTRIBUTED BY (transfer)
            """;

    /** The accounts whose balances differ from the ledger's, and the total. Both sides must move rows to meet. */
    private static final String AUDIT = """
            SELECT count(*) FILTER (WHERE a.balance <> 100 + coalesce(l.change, 0)) || ' ' || count(*) || ' ' || sum(a.balance)
            FROM accounts a LEFT JOIN (
              SELECT owner, sum(change) AS change
              FROM (SELECT source, -amount FROM ledger UNION ALL SELECT target, amount FROM ledger) e (owner, change)
              GROUP BY owner) l ON l.owner = a.id % 1000
            """;

    private static final String SOUND = "0 " + Accounts.COUNT + " " + Accounts.TOTAL;
    /** A server was away or busy, or the transaction lost to another. */
    private static final String EXPECTED_ERRORS = "0800[367]|57P0[123]|53300|40001|40P01";

    private static final String REPEATABLE_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ";

    final Queue<String> wrongs = new ConcurrentLinkedQueue<>();
    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();
    private final Set<String> committed = ConcurrentHashMap.newKeySet();
    private final Set<String> unknown = ConcurrentHashMap.newKeySet();
    private final AtomicLong ids = new AtomicLong();
    private volatile boolean calm;

    int transfers() {
        return committed.size();
    }

    Set<String> committed() {
        return Set.copyOf(committed);
    }

    /** Checks that the balances are those that the ledger gives. */
    static void audit(HowdahSession session) {
        assertThat(session.run(AUDIT).value()).isEqualTo(SOUND);
    }

    void count(String event) {
        counts.computeIfAbsent(event, name -> new LongAdder()).increment();
    }

    Map<String, LongAdder> counts() {
        return new TreeMap<>(counts);
    }

    /** While this is on, nothing that clients do can deadlock, and their only right error is 40001 in REPEATABLE READ. */
    void expectNoError(boolean on) {
        calm = on;
    }

    /** Moments are counted in transfers, so that a slow machine is tested as hard as a fast one. */
    void awaitTransfers(int more) {
        int wanted = transfers() + more;
        eventually().until(() -> transfers() >= wanted || !wrongs.isEmpty());
        assertThat(wrongs).isEmpty();
    }

    /** Is one client until it is told to stop. */
    boolean serve(ApiClient coordinator, String schema, Random random, AtomicBoolean stop) {
        while (!stop.get()) {
            try (HowdahSession session = new HowdahSession(coordinator)) {
                run(session, "SET search_path = " + schema);
                while (!stop.get()) {
                    act(session, random);
                }
            } catch (Failure | ApiError refused) {
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            } catch (AssertionError e) {
                wrongs.add(e.getMessage());
            }
        }
        return true;
    }

    /** Does one thing that a client would. It throws if that fails, and then the session is not to be used again. */
    void act(HowdahSession session, Random random) {
        int dice = random.nextInt(20);
        if (dice < 12) {
            transfer(session, random);
        } else if (dice < 14 && !calm) {
            String rekey = "UPDATE accounts SET id = id + 1000 WHERE id % 1000 = " + owner(random);
            expect("1", Long.toString(run(session, rekey).rowCount()), rekey);
            count("key updates");
        } else {
            sum(session, dice % 2 == 0 ? AUDIT : Accounts.SUM, random);
        }
    }

    private void transfer(HowdahSession session, Random random) {
        String id = Long.toString(ids.incrementAndGet());
        int source = owner(random);
        int target = owner(random);
        int amount = 1 + random.nextInt(9);
        run(session, "BEGIN; INSERT INTO ledger VALUES (%s, %d, %d, %d)".formatted(id, source, target, amount));
        // Mostly in one order, so that deadlocks happen but do not take up the run.
        int sign = source < target || (!calm && random.nextInt(10) == 0) ? 1 : -1;
        if (!add(session, sign > 0 ? source : target, -sign * amount, random)
                || !add(session, sign > 0 ? target : source, sign * amount, random)) {
            run(session, "ROLLBACK");
            return;
        }
        unknown.add(id);
        Answer answer = session.attempt("COMMIT");
        if (answer instanceof Answer.Rows) {
            committed.add(id);
            count("transfers");
        }
        if (!(answer instanceof Answer.Failed failed && failed.sqlState().equals("08007"))) {
            unknown.remove(id);
        }
        rows(answer, "COMMIT");
    }

    /** Returns false if the account's key changed between its look-up and its routed update. */
    private boolean add(HowdahSession session, int owner, int amount, Random random) {
        String update = "UPDATE accounts SET balance = balance + " + amount + " WHERE ";
        String owned = "id % 1000 = " + owner;
        if (random.nextInt(3) == 0) {
            expect("1", Long.toString(run(session, update + owned).rowCount()), update + owned);
            return true;
        }
        return run(
                                session,
                                update + "id = "
                                        + run(session, "SELECT id FROM accounts WHERE " + owned)
                                                .value())
                        .rowCount()
                == 1;
    }

    private void sum(HowdahSession session, String query, Random random) {
        String begin = List.of("", "BEGIN", REPEATABLE_READ).get(random.nextInt(3));
        if (!begin.isEmpty()) {
            run(session, begin);
        }
        expect(
                query.equals(AUDIT) ? SOUND : Accounts.TOTAL,
                rows(session.attempt(query), begin + " " + query).value(),
                begin + " " + query);
        count("sums");
        if (!begin.isEmpty()) {
            run(session, "COMMIT");
        }
    }

    /** Once all is quiet: each transfer that was acknowledged is there once, and none that was refused. */
    void verify(Accounts accounts) {
        assertThat(wrongs).isEmpty();
        assertThat(accounts.firstAnswer(AUDIT)).isEqualTo(SOUND);
        try (HowdahSession session = accounts.session()) {
            List<String> recorded = session.run("SELECT transfer FROM ledger").firstColumn();
            assertThat(recorded).doesNotHaveDuplicates();
            Set<String> certain = new HashSet<>(recorded);
            certain.removeAll(unknown);
            assertThat(certain).isEqualTo(committed);
            unknown.forEach(id -> count(recorded.contains(id) ? "unknown, and whole" : "unknown, and absent"));
        }
    }

    private static int owner(Random random) {
        return 1 + random.nextInt(Accounts.COUNT);
    }

    private void expect(String wanted, String got, String sql) {
        if (!wanted.equals(got)) {
            wrongs.add(got + " instead of " + wanted + " from " + sql);
        }
    }

    Answer.Rows run(HowdahSession session, String sql) {
        return rows(session.attempt(sql), sql);
    }

    private Answer.Rows rows(Answer answer, String sql) {
        if (answer instanceof Answer.Failed failed) {
            count("errors " + failed.sqlState());
            boolean mayRetry =
                    sql.startsWith(REPEATABLE_READ) && failed.sqlState().equals("40001");
            if (calm ? !mayRetry : !failed.sqlState().matches(EXPECTED_ERRORS)) {
                wrongs.add(failed.problem() + " from " + sql);
            }
            throw new Failure(failed.toString());
        }
        return (Answer.Rows) answer;
    }
}
