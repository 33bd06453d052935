package io.howdah.e2e.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AdminApiIT {
    private TestCluster cluster;
    private ApiClient api;
    private Admin admin;
    private HowdahSession session;

    @BeforeEach
    void createTables() throws Exception {
        cluster = TestCluster.shared();
        api = cluster.admin();
        admin = new Admin(api);
        session = cluster.sessionInNewSchema();
        session.run("""
                CREATE TABLE orders (id int, tenant text);
                INSERT INTO orders SELECT g, 't' || g % 7 FROM generate_series(1, 500) g
                """);
    }

    @AfterEach
    void dropTables() {
        session.close();
    }

    @Test
    void takesATableThroughEveryPlacement() {
        assertThat(distribute("orders", Map.of("key", "id", "shardCount", 4))).isEqualTo("hashed id 4 500");
        assertThat(distribute("orders", Map.of("shardCount", 6))).isEqualTo("hashed id 6 500");
        assertThat(session.run("SELECT tenant FROM orders WHERE id = 8").value())
                .isEqualTo("t1");
        assertThat(distribute("orders", Map.of("key", "tenant"))).isEqualTo("hashed tenant 6 500");
        assertThat(session.run("SELECT count(*) FROM orders WHERE tenant = 't1'")
                        .value())
                .isEqualTo("72");
        assertThat(distribute("orders", Map.of("placement", "reference"))).isEqualTo("reference   500");
        assertThat(distribute("orders", Map.of("placement", "random"))).isEqualTo("random  1024 500");
        assertThat(distribute("orders", Map.of("key", "id"))).isEqualTo("hashed id 1024 500");
        admin.await(api.delete(path("orders") + "/distribution"));
        assertThat(describe("orders")).isEqualTo("local   500");
        assertThat(session.run("SELECT sum(id) FROM orders").value()).isEqualTo("125250");
    }

    @Test
    void tablesThatReferToEachOtherChangeTogetherOrAlone() {
        session.run("""
                ALTER TABLE orders ADD PRIMARY KEY (id);
                CREATE TABLE items (order_id int REFERENCES orders);
                SELECT create_distributed_table('orders', 'id', 'none', 4), create_distributed_table('items', 'order_id', 'orders');
                INSERT INTO items SELECT id FROM orders
                """);

        distribute("orders", Map.of("shardCount", 9, "colocateWith", "none", "withColocated", true));

        assertThat(describe("items")).isEqualTo("hashed order_id 9 500");
        Answer.Rows joined = session.run("SELECT count(*) FROM orders JOIN items ON order_id = id");
        assertThat(joined.value()).isEqualTo("500");
        assertThat(joined.stat("rowsShuffled")).isZero();

        distribute("orders", Map.of("shardCount", 5));

        assertThat(describe("items")).isEqualTo("hashed order_id 9 500");
        session.run("INSERT INTO items SELECT id FROM orders");
        assertThat(session.fail("DELETE FROM orders WHERE id = 7").sqlState()).isEqualTo("23503");
    }

    @Test
    void anOldSnapshotCannotWriteByAnOldKey() {
        session.run("ALTER TABLE orders ADD other int; SELECT create_distributed_table('orders', 'id', 'none', 4)");
        session.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        distribute("orders", Map.of("key", "other"));

        assertThat(session.fail("INSERT INTO orders VALUES (1, 't', 2)").sqlState())
                .isEqualTo("40001");
    }

    @Test
    void shardsCoverEveryHashAndEveryRow() {
        session.run("SELECT create_distributed_table('orders', 'id', 'none', 7)");
        long next = Integer.MIN_VALUE;
        for (JsonNode shard : api.get(path("orders") + "/shards").path("items")) {
            assertThat(shard.path("minHash").asLong()).isEqualTo(next);
            String rows = "SELECT count(*) FROM orders WHERE hashint8(id) BETWEEN %s AND %s"
                    .formatted(shard.path("minHash"), shard.path("maxHash"));
            assertThat(shard.path("rows").asString())
                    .isEqualTo(session.run(rows).value());
            next = shard.path("maxHash").asLong() + 1;
        }
        assertThat(next).isEqualTo(1L << 31);
    }

    @Test
    void verifyFindsEachKindOfDamage() {
        session.run("""
                SELECT create_distributed_table('orders', 'id');
                CREATE TABLE colours AS SELECT 'red' AS name DISTRIBUTED REPLICATED
                """);
        String stranger = admin.shard(session.schema() + ".orders", 1)
                        .path("worker")
                        .asString()
                        .equals("worker-1")
                ? "worker-2"
                : "worker-1";
        assertThat(problems()).isEmpty();

        try (PostgresSession postgres = cluster.connect(stranger)) {
            postgres.run("SET search_path = " + session.schema() + """
                    ; SET session_replication_role = replica;
                    INSERT INTO orders VALUES (1, 'stray');
                    UPDATE colours SET name = 'blue';
                    CREATE INDEX extra ON orders (tenant)
                    """);
        }

        assertThat(problems()).containsOnly("schema " + stranger, "placement " + stranger, "reference " + stranger);
    }

    @Test
    void verifyFindsMissingGuardsAndDdlRestoresThem() {
        session.run("""
                SELECT create_distributed_table('orders', 'id');
                CREATE TABLE colours (name text) DISTRIBUTED REPLICATED;
                CREATE TABLE notes (note text)
                """);
        Map.of(
                        "catalog", "DROP POLICY howdah_seal_base ON orders; DROP TRIGGER howdah_capture ON colours",
                        "worker-1", "ALTER TABLE notes NO FORCE ROW LEVEL SECURITY",
                        "worker-2",
                                "ALTER POLICY howdah_seal ON notes USING (true); ALTER TABLE orders DISABLE TRIGGER howdah_new_key")
                .forEach((server, damage) -> {
                    try (PostgresSession postgres = cluster.connect(server)) {
                        postgres.run("SET search_path = " + session.schema() + "; " + damage);
                    }
                });
        assertThat(problems())
                .containsExactlyInAnyOrder(
                        "guards catalog", "guards catalog", "guards worker-1", "guards worker-2", "guards worker-2");

        List.of("orders", "colours", "notes")
                .forEach(table -> session.run("ALTER TABLE " + table + " SET WITHOUT CLUSTER"));
        assertThat(problems()).isEmpty();
    }

    @Test
    void listsWhoWaitsForWhom() {
        session.run("SELECT create_distributed_table('orders', 'id')");
        session.run("BEGIN; DELETE FROM orders WHERE id = 1");
        try (HowdahSession waiter = cluster.session().inSchema(session.schema())) {
            CompletableFuture<Answer.Rows> waiting =
                    CompletableFuture.supplyAsync(() -> waiter.run("DELETE FROM orders WHERE id = 1"));
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                JsonNode items = api.get("/v1/transactions").path("items");
                assertThat(items).anySatisfy(item -> {
                    assertThat(item.path("state").asString()).isEqualTo("waiting");
                    assertThat(items.findValuesAsString("id"))
                            .contains(item.at("/waitingFor/0").asString());
                });
            });
            session.run("COMMIT");
            assertThat(waiting.join().rowCount()).isZero();
        }
    }

    @Test
    void refusesWhatCannotBeDone() {
        session.run("SELECT create_distributed_table('orders', 'id')");
        String distribution = path("orders") + "/distribution";
        String shards = "/v1/colocation-groups/" + api.get(path("orders")).path("group") + "/shards/";
        refused(404, "42P01", () -> api.get(path("absent")));
        refused(404, "42704", () -> api.get("/v1/jobs/none"));
        refused(404, "42704", () -> api.delete("/v1/workers/absent"));
        refused(404, "42704", () -> api.post(shards + "1024/move", Map.of("to", "worker-1")));
        refused(400, "42704", () -> api.post(shards + "0/move", Map.of("to", "absent")));
        refused(400, "22P02", () -> api.get(path("orders") + "/shards?key=x"));
        refused(400, "42703", () -> api.put(distribution, Map.of("key", "absent")));
        refused(400, "22023", () -> api.put(distribution, Map.of("shardCount", 0)));
        refused(400, "08P01", () -> admin.start("rebalance?dryrun=true"));
        refused(409, "55006", () -> api.delete("/v1/workers/worker-1"));
        refused(403, "42501", () -> cluster.withQueryToken().put(distribution, Map.of("key", "tenant")));
        refused(403, "42501", () -> cluster.withQueryToken().post("/v1/rebalance", Map.of()));
    }

    private static void refused(int status, String sqlState, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        ApiError.class,
                        error -> assertThat(error.status() + " " + error.sqlState())
                                .isEqualTo(status + " " + sqlState));
    }

    /** Those of this test's schema, each as its check and its worker. */
    private List<String> problems() {
        JsonNode job = admin.start("verify");
        JsonNode ended =
                await().atMost(Duration.ofMinutes(2)).until(() -> admin.job(job), seen -> seen.has("finishedAt"));
        JsonNode all = ended.required("result").required("problems");
        assertThat(ended.path("state").asString()).isEqualTo(all.isEmpty() ? "succeeded" : "failed");
        return all.valueStream()
                .filter(problem -> problem.path("message").asString().contains(session.schema()))
                .map(problem -> problem.path("check").asString() + " "
                        + problem.path("worker").asString())
                .toList();
    }

    private String distribute(String table, Map<String, Object> distribution) {
        admin.await(api.put(path(table) + "/distribution", distribution));
        return describe(table);
    }

    private String describe(String table) {
        JsonNode shown = api.get(path(table));
        return Stream.of("placement", "key", "shardCount", "rows")
                .map(member -> shown.path(member).asString(""))
                .collect(Collectors.joining(" "));
    }

    private String path(String table) {
        return "/v1/tables/" + session.schema() + "." + table;
    }
}
