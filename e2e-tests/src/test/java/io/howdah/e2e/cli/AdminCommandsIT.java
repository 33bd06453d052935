package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AdminCommandsIT {
    private static TestCluster cluster;
    private static CommandLoop howdah;

    private HowdahSession session;
    private String table;
    private JsonNode shard;
    private String owner;
    private String stranger;

    @BeforeAll
    static void start() throws Exception {
        // A drain would move the shards of a borrowed cluster's other tables.
        cluster = TestCluster.killable();
        howdah = new CommandLoop(cluster.home());
    }

    @AfterAll
    static void stop() {
        cluster.retireDefaultGroups();
        howdah.close();
    }

    @BeforeEach
    void createTable() {
        session = cluster.sessionInNewSchema();
        session.run("""
                CREATE TABLE "Sales?" (id int, shop int);
                SELECT create_distributed_table('"Sales?"', 'id', colocate_with => 'none', shard_count => 8);
                INSERT INTO "Sales?" SELECT g, g % 7 FROM generate_series(1, 400) g
                """);
        table = session.schema() + ".\"Sales?\"";
        shard = new Admin(cluster.admin()).shard(session.schema() + ".%22Sales%3F%22", 1);
        owner = shard.path("worker").asString();
        stranger = owner.equals("worker-1") ? "worker-2" : "worker-1";
    }

    @AfterEach
    void dropTable() {
        session.close();
    }

    @Test
    void listsAndChangesATablesDistribution() throws Exception {
        assertThat(howdah.run("tables")).contains(table + " | hashed | id | " + shard.path("group") + " | 8 | 400 |");
        assertThat(howdah.run("tables " + table)).contains("worker-1 | 4 |", "worker-2 | 4 |");
        assertThat(howdah.run("groups")).containsPattern("\\| 8 \\| 400 \\| .* \\| " + session.schema());
        assertThat(howdah.run("shards " + table)).contains("| -2147483648 |", "| 2147483647 |", "(8 rows)");
        assertThat(howdah.expect(1, "tables nowhere")).startsWith("error: ").contains("nowhere");

        assertThat(howdah.run("distribute " + table + " --key shop --shards 2")).contains("Done.");
        assertThat(howdah.run("tables " + table)).containsPattern("hashed \\| shop \\| \\d+ \\| 2 \\| 400");
        howdah.run("distribute " + table + " --placement reference");
        assertThat(howdah.run("tables " + table)).contains("| reference |");
        assertThat(howdah.expect(1, "distribute " + table + " --key nothing")).contains("42703");
    }

    @Test
    void cancelsAMoveThatWaitsAndThenMakesIt() throws Exception {
        String move = "move %s %s %s".formatted(shard.path("group"), shard.path("index"), stranger);
        session.run("BEGIN; DELETE FROM \"Sales?\" WHERE id = 1");
        assertThat(howdah.run("transactions")).containsPattern("\\| open \\| .*" + owner);

        String id = howdah.run(move + " --no-wait").strip();
        assertThat(howdah.run("jobs cancel " + id)).contains(id + " | move |");
        assertThat(howdah.expect(1, "jobs wait " + id)).contains("job " + id + " was cancelled");
        assertThat(howdah.run("jobs")).contains(id + " | move | cancelled |");
        session.run("ROLLBACK");

        assertThat(howdah.run(move)).contains("Rows moved: " + shard.path("rows") + ".");
        assertThat(howdah.run("shards " + table + " --key 1")).contains("| " + stranger + " |", "(1 row)");
    }

    @Test
    void drainsAWorkerAndRebalancesOntoItAgain() throws Exception {
        String address = cluster.spec().workers().getLast().address();
        howdah.run("workers add worker-2 " + address);
        assertThat(howdah.expect(1, "workers remove worker-2")).contains("shards");
        try {
            assertThat(howdah.run("workers drain worker-2")).contains("Rows moved: ");
            assertThat(howdah.run("workers")).contains("worker-2 | " + address + " | drained | true | 0 | 0 | 0 B");
        } finally {
            howdah.run("workers undrain worker-2");
        }

        assertThat(howdah.run("rebalance --dry-run")).contains("| worker-1 | worker-2 |", "would move.");
        assertThat(howdah.run("tables " + table)).contains("worker-2 | 0 | 0 |");
        assertThat(howdah.run("rebalance")).contains("Rows moved: ");
        assertThat(howdah.run("tables " + table)).contains("worker-2 | 4 |");
    }

    @Test
    void verifyFailsWithWhatItFound() throws Exception {
        assertThat(howdah.run("verify")).contains("No problem was found.");
        try (PostgresSession postgres = cluster.connect(stranger)) {
            postgres.run("SET session_replication_role = replica; INSERT INTO " + table + " VALUES (1, 1)");
        }

        assertThat(howdah.expect(1, "verify")).contains("Sales?", stranger, "XX001");
    }
}
