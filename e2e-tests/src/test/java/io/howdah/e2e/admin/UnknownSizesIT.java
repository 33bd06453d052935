package io.howdah.e2e.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.cli.client.ApiClient;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What cannot be measured never counts as empty. */
class UnknownSizesIT {
    private TestCluster cluster;
    private ApiClient api;
    private HowdahSession session;

    @BeforeEach
    void createTables() throws Exception {
        cluster = TestCluster.killable();
        api = cluster.admin();
        session = cluster.sessionInNewSchema();
        session.run("""
                CREATE TABLE orders AS SELECT generate_series(1, 500) AS id DISTRIBUTED BY (id);
                CREATE TABLE notes AS SELECT generate_series(1, 30) AS id;
                ANALYZE orders, notes
                """);
    }

    @AfterEach
    void dropTables() {
        session.close();
    }

    @Test
    void aLockedTablesSizeIsUnknown() {
        session.run("BEGIN; LOCK orders, notes");
        JsonNode orders = table("orders");
        assertUnknown(orders);
        orders.path("workers").forEach(UnknownSizesIT::assertUnknown);
        assertUnknown(table("notes"));
        assertUnknown(new Admin(api).worker("worker-1"));
        assertThatThrownBy(() -> new Admin(api).start("rebalance?dryRun=true")).hasMessageContaining("55P03");
        session.run("ROLLBACK");

        assertThat(table("orders").path("rows").asLong()).isEqualTo(500);
    }

    @Test
    void onlyWhatNeedsAWorkerThatIsDownIsUnknown() throws Exception {
        String counts = "SELECT reltuples, pg_relation_size(oid) FROM pg_class WHERE oid = ";
        cluster.service("worker-2").stop();
        try {
            JsonNode orders = table("orders");
            assertUnknown(orders);
            assertThat(orders.at("/workers/0/rows").asLong()).isPositive();
            assertUnknown(orders.at("/workers/1"));
            assertUnknown(
                    api.get("/v1/colocation-groups/" + orders.path("group").asInt()));
            assertThatThrownBy(() -> new Admin(api).start("rebalance?dryRun=true"))
                    .hasMessageContaining("08006");

            assertThat(session.run(counts + "'notes'::regclass").rows()).hasToString("[[30, 8192]]");
            assertThat(session.fail(counts + "'orders'::regclass").sqlState()).isEqualTo("55000");
            assertThat(session.fail("SELECT pg_table_size('orders')").sqlState())
                    .isEqualTo("08006");
            assertThat(session.fail("SELECT pg_database_size(current_database())")
                            .sqlState())
                    .isEqualTo("55000");
            session.run("BEGIN; INSERT INTO notes "
                    + "SELECT reltuples FROM pg_class WHERE oid = 'notes'::regclass; COMMIT");
        } finally {
            cluster.restart();
        }
    }

    private JsonNode table(String name) {
        return api.get("/v1/tables/" + session.schema() + "." + name);
    }

    private static void assertUnknown(JsonNode item) {
        assertThat(item.propertyNames()).isNotEmpty().doesNotContain("rows", "bytes", "skew");
    }
}
