package io.howdah.e2e.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.LockWaits;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One shard moves, beside transactions that are at a chosen point. */
class ShardMoveIT {
    private static final int MOVING = 1;
    private static final String TOTALS = "SELECT count(*) || ' ' || sum(balance) FROM accounts JOIN notes USING (id)";

    private TestCluster cluster;
    private Admin admin;
    private HowdahSession session;
    private HowdahSession other;
    private String table;
    private JsonNode shard;

    @BeforeEach
    void createTables() throws Exception {
        cluster = TestCluster.shared();
        admin = new Admin(cluster.admin());
        session = cluster.sessionInNewSchema();
        other = cluster.session().inSchema(session.schema());
        table = session.schema() + ".accounts";
        session.run("""
                CREATE TABLE accounts (id int PRIMARY KEY, balance int, twice int GENERATED ALWAYS AS (2 * balance) STORED);
                CREATE TABLE notes (id int REFERENCES accounts ON DELETE CASCADE, note json, n int GENERATED ALWAYS AS IDENTITY);
                SELECT create_distributed_table('accounts', 'id', colocate_with => 'none', shard_count => 8);
                SELECT create_distributed_table('notes', 'id', colocate_with => 'accounts');
                INSERT INTO accounts SELECT g, 100 FROM generate_series(1, 100) g;
                INSERT INTO notes SELECT g, '{"a":  1}' FROM generate_series(1, 100) g
                """);
        shard = admin.shard(table, MOVING);
    }

    @AfterEach
    void dropTables() {
        other.close();
        session.close();
    }

    @Test
    void takesColocatedRowsAlong() {
        String everything = "SELECT * FROM accounts JOIN notes USING (id) ORDER BY id";
        List<List<String>> before = session.run(everything).rows();
        session.run("SELECT balance FROM accounts WHERE id = 1");

        JsonNode result = admin.await(admin.moveAway(shard));

        assertThat(result.path("rows").asLong())
                .isEqualTo(2 * shard.path("rows").asLong())
                .isPositive();
        String owner = admin.shard(table, MOVING).path("worker").asString();
        assertThat(owner).isNotEqualTo(shard.path("worker").asString());
        try (PostgresSession postgres = cluster.connect(owner)) {
            assertThat(postgres.run("SELECT balance FROM " + table + " WHERE id = 1")
                            .value())
                    .isEqualTo("100");
        }
        assertThat(session.run("SELECT balance FROM accounts WHERE id = 1").value())
                .isEqualTo("100");
        assertThat(session.run(everything).rows()).isEqualTo(before);
    }

    @Test
    void aRebalanceHalvesRowsThatLieShardByShard() {
        // One row fills each page, and all are in the even shards, which one worker has.
        session.run("""
                CREATE TABLE sorted (id bigint, shard int, filler char(700)) WITH (fillfactor = 10);
                SELECT create_distributed_table('sorted', 'id', colocate_with => 'none', shard_count => 512);
                INSERT INTO sorted
                SELECT g, shard, '' FROM generate_series(1, 8000) g, LATERAL (SELECT (hashint8(g) + 2147483648) >> 23) s (shard)
                WHERE shard % 2 = 0 ORDER BY shard
                """);
        JsonNode group = admin.shard(session.schema() + ".sorted", 1).path("group");
        List<Integer> moved = admin.start("rebalance?dryRun=true")
                .required("moves")
                .valueStream()
                .filter(move -> move.path("group").equals(group))
                .filter(move -> move.path("index").asInt() % 2 == 0)
                .map(move -> move.path("index").asInt())
                .toList();
        assertThat(Double.parseDouble(session.run("SELECT avg((shard = ANY (ARRAY" + moved + "))::int) FROM sorted")
                        .value()))
                .isBetween(0.44, 0.55);
    }

    @Test
    void anOpenBlockFollowsTheShard() {
        session.run("BEGIN; SELECT balance FROM accounts WHERE id = 1");
        admin.await(admin.moveAway(shard));

        assertThat(session.run("SELECT balance FROM accounts WHERE id = 1").value())
                .isEqualTo("100");
        assertThat(session.run("UPDATE accounts SET balance = 0 WHERE id = 1").rowCount())
                .isEqualTo(1);
        assertThat(session.run(TOTALS).value()).isEqualTo("100 9900");
        session.run("COMMIT");
    }

    @Test
    void anOldSnapshotReadsByItsOwnMapAndCannotWriteWhatMoved() {
        int staying = keyBesideTheShard();
        session.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        admin.await(admin.moveAway(shard));
        other.run("UPDATE accounts SET balance = 0 WHERE id = 1");

        assertThat(session.run("SELECT balance FROM accounts WHERE id = 1").value())
                .isEqualTo("100");
        assertThat(session.run(TOTALS).value()).isEqualTo("100 10000");
        session.run("UPDATE accounts SET balance = 7 WHERE id = " + staying + "; SAVEPOINT s");
        for (String write : List.of(
                "INSERT INTO notes (id, n) OVERRIDING SYSTEM VALUE VALUES (1, 0)",
                "INSERT INTO accounts SELECT g, 0 FROM generate_series(101, 200) g",
                "DELETE FROM notes WHERE id = 1",
                "UPDATE accounts SET balance = 1")) {
            assertThat(session.fail(write).sqlState()).as(write).isEqualTo("40001");
            session.run("ROLLBACK TO s");
        }
        session.run("COMMIT");
    }

    @Test
    void waitsForAWriterOfTheShardAndForNoOther() {
        other.run("BEGIN; UPDATE accounts SET balance = 0 WHERE id = " + keyBesideTheShard());
        session.run("BEGIN; UPDATE accounts SET balance = 50 WHERE id = 1");
        JsonNode job = admin.moveAway(shard);
        awaitWaiting(job);

        // The mover holds the catalog's lock that this needs, and wants the one that this transaction holds.
        session.run("INSERT INTO accounts SELECT g, 0 FROM generate_series(101, 200) g; COMMIT");
        admin.await(job);
        other.run("COMMIT");

        assertThat(session.run("SELECT count(*) || ' ' || sum(balance) FROM accounts")
                        .value())
                .isEqualTo("200 9850");
        assertThat(session.run("SELECT balance FROM accounts WHERE id = 1").value())
                .isEqualTo("50");
    }

    @Test
    void onlyWritesToTheShardWaitForAMove() {
        int staying = keyBesideTheShard();
        session.run(PausedMove.checkOn("accounts"));
        String destination = shard.path("worker").asString().equals("worker-1") ? "worker-2" : "worker-1";
        CompletableFuture<Answer.Rows> write;
        JsonNode job;
        try (PausedMove pause = new PausedMove(cluster, destination);
                LockWaits waits = LockWaits.on(cluster)) {

            job = admin.moveAway(shard);
            pause.awaitMove();

            assertThat(session.run("SELECT balance FROM accounts WHERE id = 1").value())
                    .isEqualTo("100");
            assertThat(session.run(TOTALS).value()).isEqualTo("100 10000");
            session.run("UPDATE accounts SET balance = 0 WHERE id = " + staying);
            write = CompletableFuture.supplyAsync(() -> other.run("UPDATE accounts SET balance = 50 WHERE id = 1"));
            await().atMost(Duration.ofMinutes(1)).until(() -> !waits.lasting().isEmpty());
            assertThat(write).isNotDone();
        }
        admin.await(job);

        assertThat(write.join().rowCount()).isEqualTo(1);
        assertThat(session.run(TOTALS).value()).isEqualTo("100 9850");
    }

    @Test
    void aCancelledMoveChangesNothing() {
        session.run("BEGIN; UPDATE accounts SET balance = 50 WHERE id = 1");
        JsonNode job = admin.moveAway(shard);
        awaitWaiting(job);

        admin.api().delete("/v1/jobs/" + job.path("id").asString());
        await().atMost(Duration.ofMinutes(1))
                .until(() -> admin.job(job).path("state").asString().equals("cancelled"));
        session.run("COMMIT");

        assertThat(admin.shard(table, MOVING)).isEqualTo(shard);
        assertThat(session.run(TOTALS).value()).isEqualTo("100 9950");
    }

    @Test
    void aFailedMoveLeavesEveryRowOnce() {
        session.run("ALTER TABLE notes ADD CHECK (id > 1) NOT VALID");

        assertThatThrownBy(() -> admin.await(admin.moveAway(shard))).hasMessageContaining("23514");

        assertThat(admin.shard(table, MOVING)).isEqualTo(shard);
        assertThat(session.run(TOTALS).value()).isEqualTo("100 10000");
    }

    private void awaitWaiting(JsonNode job) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> admin.job(job).at("/progress/message").asString().startsWith("waiting"));
    }

    /** A key of another shard on the same worker. */
    private int keyBesideTheShard() {
        return IntStream.rangeClosed(2, 100)
                .filter(key -> {
                    JsonNode found = admin.shard(table, key);
                    return found.path("worker").equals(shard.path("worker"))
                            && !found.path("index").equals(shard.path("index"));
                })
                .findFirst()
                .orElseThrow();
    }
}
