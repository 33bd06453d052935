package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.LockWaits;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What placing tables leaves on each server, which no comparison with one PostgreSQL can see. */
class PlacementIT {
    private TestCluster cluster;
    private HowdahSession session;

    @BeforeEach
    void open() throws IOException, InterruptedException {
        cluster = TestCluster.shared();
        session = cluster.sessionInNewSchema();
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void rowsEndUpOnTheirOwnersOnly() {
        session.run("CREATE TABLE t AS SELECT g AS k, repeat('x', 100) FROM generate_series(1, 20000) g");
        session.run("SELECT create_distributed_table($1, $2, shard_count => $3)", "t", "k", 2);

        assertThat(onEachServer("SELECT count(*) > 0, count(*) FILTER (WHERE hashint8(k) < 0) > 0,"
                        + " count(*) FILTER (WHERE hashint8(k) >= 0) > 0 FROM t"))
                .containsExactly(List.of("f", "f", "f"), List.of("t", "t", "f"), List.of("t", "f", "t"));
        session.run("SELECT undistribute_table($1)", "t");
        assertThat(onEachServer("SELECT count(*) FROM t"))
                .containsExactly(List.of("20000"), List.of("0"), List.of("0"));
    }

    @Test
    void referenceCopiesStayEqual() {
        session.run("CREATE TABLE r (id int, value float8) DISTRIBUTED REPLICATED");
        session.run("INSERT INTO r SELECT g % 100, g % 2 FROM generate_series(1, 5000) g");
        session.run("UPDATE r SET value = random() WHERE random() < 0.3");
        session.run("DELETE FROM r WHERE random() < 0.3");
        session.run("ALTER TABLE r ADD token uuid DEFAULT gen_random_uuid(), ADD at timestamptz DEFAULT 'now'");
        session.run("DO $$ BEGIN ALTER TABLE r ADD position serial; END $$");

        List<List<String>> copies =
                onEachServer("SELECT count(*), md5(string_agg(r::text, '' ORDER BY r::text)) FROM r");
        assertThat(copies).containsOnly(copies.getFirst());
        assertThat(Integer.parseInt(copies.getFirst().getFirst())).isBetween(1, 4999);
    }

    @Test
    void twoTransactionsEachDeleteTheirOwnOfEqualRows() throws Exception {
        session.run("CREATE TABLE r AS SELECT 1 AS id FROM generate_series(1, 3) DISTRIBUTED REPLICATED");
        String deleteOne = "DELETE FROM r WHERE ctid = (SELECT ctid FROM r LIMIT 1 FOR UPDATE SKIP LOCKED)";
        try (HowdahSession second = cluster.session().inSchema(session.schema());
                LockWaits waits = LockWaits.on(cluster)) {
            session.run("BEGIN; " + deleteOne);
            CompletableFuture<?> waiting = CompletableFuture.runAsync(() -> second.run(deleteOne));
            await().until(() -> !waits.lasting().isEmpty());
            session.run("COMMIT");
            waiting.get();
        }

        assertThat(onEachServer("SELECT count(*) FROM r")).containsOnly(List.of("1"));
    }

    @Test
    void theSessionsShardCountIsUsedAndItsGroupGoesWithItsLastTable() {
        session.run("SET howdah.shard_count = 37");
        session.run("CREATE TABLE a (k int); CREATE TABLE b (k bigint)");
        session.run("SELECT create_distributed_table('a', 'k', 'none'), create_distributed_table('b', 'k', 'a')");
        String group = session.run("SELECT colocation_group FROM howdah.placement WHERE relation = 'b'::regclass")
                .value();
        String shards = "SELECT length(shards) FROM howdah.owned_shards WHERE colocation_group = " + group;

        try (PostgresSession worker = cluster.connect("worker-1")) {
            session.run("DROP TABLE a");
            assertThat(worker.run(shards).value()).isEqualTo("37");
            session.run("DROP TABLE b");
            assertThat(worker.run(shards).rows()).isEmpty();
        }
    }

    @Test
    void createTableAsTakesParameters() {
        assertThat(session.run("CREATE TABLE t AS SELECT generate_series(1, $1::int) AS k DISTRIBUTED BY (k)", 9)
                        .rowCount())
                .isEqualTo(9);
    }

    @Test
    void aConcurrentIndexBuildReplacesWhatACrashLeft() {
        session.run("CREATE TABLE t (k int, v int) DISTRIBUTED BY (k)");
        try (PostgresSession worker = cluster.connectAsUser("worker-2")) {
            worker.run("CREATE INDEX i ON " + session.schema() + ".t (v)");
        }
        session.run("CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS i ON t (k)");

        assertThat(onEachServer("SELECT indisunique AND indisvalid FROM pg_index WHERE indexrelid = 'i'::regclass"))
                .containsOnly(List.of("t"));
    }

    /** Neither transaction can see that the trigger reaches a distributed table. The later commit must. */
    @Test
    void restrictionsTakeInDdlThatCommittedMeanwhile() {
        session.run("CREATE TABLE t (k int) DISTRIBUTED BY (k); CREATE TABLE other (k int)");
        session.run(
                "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM FROM other; RETURN NEW; END'");
        try (HowdahSession second = cluster.session().inSchema(session.schema())) {
            second.run("BEGIN; CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()");
            session.run("SELECT create_distributed_table('other', 'k')");
            second.run("COMMIT");
        }

        assertThat(session.run("EXPLAIN INSERT INTO t VALUES (1)").toString())
                .contains("may use distributed table \"other\"");
        session.run("INSERT INTO t VALUES (1)");
    }

    /** The one row of a query on the catalog, and then on each worker. */
    private List<List<String>> onEachServer(String query) {
        return cluster.servers().stream()
                .map(server -> {
                    try (PostgresSession direct = cluster.connect(server)) {
                        direct.run("SET search_path = " + session.schema());
                        return direct.run(query).rows().getFirst();
                    }
                })
                .toList();
    }
}
