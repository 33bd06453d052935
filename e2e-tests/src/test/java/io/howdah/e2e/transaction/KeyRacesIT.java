package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static io.howdah.e2e.transaction.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.Multiset;
import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.client.RemoteJob;
import io.howdah.cli.os.Failure;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Clients fight over unique values and parents, while shards move and one process after another is killed. */
class KeyRacesIT {
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("keys.seconds", 10));
    private static final long SEED = Long.getLong("keys.seed", 1);
    private static final int CLIENTS = 4;
    private static final int SHARDS = 7;

    private static final String SCHEMA = """
            SET howdah.shard_count = %d;
            CREATE TABLE owners (id int PRIMARY KEY, shop int, seat int UNIQUE DEFERRABLE) DISTRIBUTED BY (shop);
            CREATE TABLE pets (shop int, owner int REFERENCES owners ON DELETE CASCADE ON UPDATE CASCADE) DISTRIBUTED BY (shop);
            CREATE TABLE awards (owner int REFERENCES owners)
            """.formatted(SHARDS);

    private static final String FAULTS = """
            SELECT (SELECT count(*) - count(DISTINCT id) + count(seat) - count(DISTINCT seat) FROM owners)
                + (SELECT count(*) FROM (SELECT owner FROM pets UNION ALL SELECT owner FROM awards) c WHERE owner NOT IN (SELECT id FROM owners))
            """;

    /** Each has two contested ids, and two shops. */
    private static final List<String> CONTESTED = List.of(
            "INSERT INTO owners VALUES (%1$d, %3$d, %2$d)",
            "INSERT INTO owners VALUES (%1$d, %3$d) ON CONFLICT (id) DO UPDATE SET shop = excluded.shop",
            "INSERT INTO owners VALUES (%1$d, %3$d) ON CONFLICT (id) DO NOTHING",
            "DELETE FROM owners WHERE id = %1$d",
            "UPDATE owners SET id = %2$d WHERE id = %1$d",
            "UPDATE owners SET seat = %2$d WHERE id = %1$d",
            "UPDATE owners SET shop = %4$d WHERE shop = %3$d",
            "INSERT INTO pets VALUES (%3$d, %1$d), (%4$d, %2$d)",
            "UPDATE pets SET shop = %4$d WHERE shop = %3$d",
            "INSERT INTO awards VALUES (%1$d)",
            "DELETE FROM awards WHERE owner < %1$d");

    /** A server was away or busy, or the transaction lost to another. */
    private static final String EXPECTED_ERRORS = "0800[367]|57P0[123]|53300|40001|40P01";

    private final Queue<String> wrongs = new ConcurrentLinkedQueue<>();
    private final Multiset<String> counts = ConcurrentHashMultiset.create();
    private final AtomicBoolean stop = new AtomicBoolean();

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noDuplicateNoOrphanAndNoFalseViolation() throws Exception {
        TestCluster cluster = TestCluster.killable();
        try (Accounts accounts = new Accounts(cluster);
                TestCluster.Coordinator second = cluster.startCoordinator()) {
            accounts.run(SCHEMA);
            List<CompletableFuture<Boolean>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(i -> inBackground(
                            () -> serve(i % 2 == 0 ? cluster.admin() : second.admin(), accounts.schema, i)))
                    .toList();
            try {
                disturb(cluster, second, accounts.schema);
            } finally {
                stop.set(true);
                cluster.restart();
                clients.forEach(CompletableFuture::join);
                System.out.println("Key races, seed " + SEED + ": " + ImmutableSortedMultiset.copyOf(counts));
            }

            accounts.awaitNothingLeftOfAnyCommit();
            assertThat(wrongs).isEmpty();
            assertThat(accounts.firstAnswer(FAULTS)).isEqualTo("0");
            ApiClient api = cluster.admin();
            assertThat(new RemoteJob(api, api.post("/v1/verify", Map.of()))
                            .await(progress -> {})
                            .at("/result/problems"))
                    .isEmpty();
        }
    }

    private void disturb(TestCluster cluster, TestCluster.Coordinator second, String schema) throws Exception {
        Random random = new Random(SEED);
        Killer killer = new Killer(cluster, second, random);
        ApiClient api = cluster.admin();
        int group = api.get("/v1/tables/" + schema + ".owners").path("group").asInt();
        long start = System.nanoTime();
        do {
            awaitCommits(20 + random.nextInt(100));
            String worker = List.copyOf(cluster.workers())
                    .get(random.nextInt(cluster.workers().size()));
            String move = "/v1/colocation-groups/" + group + "/shards/" + random.nextInt(SHARDS) + "/move";
            new RemoteJob(api, api.post(move, Map.of("to", worker))).await(progress -> {});
            counts.add("moves");
            awaitCommits(20 + random.nextInt(100));
            counts.add("kills of " + killer.killAndRestart());
        } while (System.nanoTime() - start < LENGTH.toNanos());
        awaitCommits(20);
    }

    private void awaitCommits(int more) {
        int wanted = counts.count("commits") + more;
        eventually().until(() -> counts.count("commits") >= wanted || !wrongs.isEmpty());
        assertThat(wrongs).isEmpty();
    }

    private boolean serve(ApiClient coordinator, String schema, int client) {
        Random random = new Random(SEED * 100 + client);
        while (!stop.get()) {
            try (HowdahSession session = new HowdahSession(coordinator)) {
                run(session, "SET search_path = " + schema, EXPECTED_ERRORS);
                while (!stop.get()) {
                    act(session, client, random);
                }
            } catch (Failure | ApiError refused) {
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
        }
        return true;
    }

    private void act(HowdahSession session, int client, Random random) {
        String level = random.nextInt(5) == 0 ? "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; " : "";
        int dice = random.nextInt(CONTESTED.size() + 4);
        if (dice < CONTESTED.size()) {
            String sql = CONTESTED
                    .get(dice)
                    .formatted(random.nextInt(12), random.nextInt(12), random.nextInt(9), random.nextInt(9));
            run(session, level + sql, EXPECTED_ERRORS + "|2350[35]");
        } else if (dice > CONTESTED.size()) {
            // No other client uses this id, so no violation is true.
            String sql = """
                    DELETE FROM owners WHERE id = %1$d; INSERT INTO owners VALUES (%1$d, %2$d, %1$d); INSERT INTO pets VALUES (%3$d, %1$d)
                    """.formatted(100 + client, random.nextInt(9), random.nextInt(9));
            run(session, sql, EXPECTED_ERRORS);
        } else if (run(session, FAULTS, EXPECTED_ERRORS) instanceof Answer.Rows faults
                && !faults.value().equals("0")) {
            wrongs.add(faults.value() + " duplicates and orphans");
        }
    }

    /** Throws if the session may be lost. */
    private Answer run(HowdahSession session, String sql, String expected) {
        Answer answer = session.attempt(sql);
        if (!(answer instanceof Answer.Failed failed)) {
            counts.add("commits");
            return answer;
        }
        counts.add("errors " + failed.sqlState());
        if (!failed.sqlState().matches(expected)) {
            wrongs.add(failed.problem() + " from " + sql);
        }
        if (!failed.sqlState().matches("(23|40).*")) {
            throw new Failure(failed.toString());
        }
        return answer;
    }
}
