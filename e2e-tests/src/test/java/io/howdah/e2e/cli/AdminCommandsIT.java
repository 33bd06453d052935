package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.client.ApiClient;
import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    void listsStatementsAndTenants() throws Exception {
        howdah.run("tenants reset");
        session.run("SELECT 1 AS planted FROM \"Sales?\" WHERE id = 4711");

        assertThat(howdah.run("statements --sort mean --limit 10000"))
                .containsPattern("routed 1 \\| .*SELECT \\? AS planted");
        assertThat(howdah.run("tenants")).contains("| 4711 | worker-");
        assertThat(howdah.expect(1, "transactions end none")).contains("no client has such a transaction open");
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
    void listsAndCancelsAQuery() throws Exception {
        String mark = Servers.uniqueName("mark");
        CompletableFuture<Answer.Failed> sleeper =
                CompletableFuture.supplyAsync(() -> session.fail("SELECT pg_sleep(3600) AS " + mark));
        String line = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> howdah.run("queries")
                                .lines()
                                .filter(row -> row.contains(mark))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();

        howdah.run("queries cancel " + line.substring(0, line.indexOf(' ')));

        assertThat(sleeper.join().sqlState()).isEqualTo("57014");
    }

    @Test
    void definesAForeignTableAndShowsItsSegmentsHealth(@TempDir Path secrets) throws Exception {
        String server = Servers.uniqueName("segment");
        String sales = session.schema() + ".sales";
        Path password = Files.writeString(secrets.resolve("password"), OracleDatabase.PASSWORD + "\n");
        try (OracleDatabase database = OracleDatabase.create();
                PostgresSession segment = database.connect()) {
            segment.run("CREATE TABLE sold AS SELECT 7 AS id");
            howdah.run("foreign-servers add %s 127.0.0.1 --port %d --dbname %s --user %s --password-file %s"
                    .formatted(server, database.server().port(), database.name(), OracleDatabase.USER, password));
            try {
                assertThat(howdah.run("foreign-servers")).contains(server + " | 127.0.0.1 |");
                String create = "foreign-tables add --schema " + session.schema() + " sales " + server;
                assertThat(howdah.expect(1, create + " id")).contains("COLUMN=TYPE");
                howdah.run(create + " id=int");
                assertThat(howdah.run("foreign-tables")).contains(session.schema() + " | sales | " + server);

                assertThat(howdah.run(
                                "segments add " + sales + " " + server + " --schema-name public --table-name sold"))
                        .contains(server + " | public | sold | true");
                assertThat(session.run("TABLE sales").value()).isEqualTo("7");
                howdah.run("segments remove " + sales + " " + server);
                assertThat(howdah.run("segments list " + sales)).contains("| sales | false |");
                assertThat(howdah.expect(1, "foreign-servers remove " + server)).contains("2BP01");
            } finally {
                howdah.run("foreign-servers remove --cascade " + server);
            }
            assertThat(howdah.run("foreign-servers")).doesNotContain(server);
        }
    }

    @Test
    void issuesListsAndRevokesARolesToken() throws Exception {
        String role = Servers.uniqueName("app");
        session.run("CREATE USER " + role);
        try {
            String token =
                    howdah.run("tokens issue " + role + " --note billing").strip();
            ApiClient api = new ApiClient(cluster.spec().url(), token);
            assertThat(api.get("/v1/token").path("name").asString()).isEqualTo(role);

            String listed = howdah.run("tokens list");
            assertThat(listed).contains(role + " | billing |").doesNotContain(token);
            String line = listed.lines()
                    .filter(each -> each.contains(role))
                    .findFirst()
                    .orElseThrow()
                    .strip();
            howdah.run("tokens revoke " + line.substring(0, line.indexOf(' ')));

            assertThatThrownBy(() -> api.get("/v1/token")).hasMessageContaining("token");
        } finally {
            cluster.dropRoles(role);
        }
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
