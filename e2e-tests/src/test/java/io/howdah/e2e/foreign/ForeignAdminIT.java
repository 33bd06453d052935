package io.howdah.e2e.foreign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Who may define foreign servers, the admin API for them, and where a password must not show. */
class ForeignAdminIT {

    @Test
    void theApiDefinesServersTablesAndSegments() throws Exception {
        TestCluster cluster = TestCluster.shared();
        ApiClient admin = cluster.admin();
        String server = Servers.uniqueName("api");
        try (HowdahSession howdah = cluster.sessionInNewSchema();
                OracleDatabase database = OracleDatabase.forSegment("east");
                PostgresSession remote = database.connect()) {
            remote.run(
                    "CREATE TABLE earlier AS SELECT 1.5::numeric(4,1) AS cost; CREATE TABLE later AS SELECT 2.5::numeric(4,1) AS cost");
            assertThat(remote.run("SHOW server_version").value()).startsWith("13.");
            Map<String, Object> definition = Map.of(
                    "name",
                    server,
                    "host",
                    "127.0.0.1",
                    "port",
                    database.server().port(),
                    "dbname",
                    database.name(),
                    "user",
                    OracleDatabase.USER,
                    "password",
                    OracleDatabase.PASSWORD);
            assertRefused(403, () -> cluster.withQueryToken().post("/v1/foreign-servers", definition));
            assertThat(admin.post("/v1/foreign-servers", definition).toString())
                    .contains(server)
                    .doesNotContain(OracleDatabase.PASSWORD);
            assertThat(admin.get("/v1/foreign-servers").toString())
                    .contains(server, database.name())
                    .doesNotContain("password", OracleDatabase.PASSWORD);

            Function<String, Object> table = type -> Map.of(
                    "schema",
                    howdah.schema(),
                    "name",
                    "prices",
                    "server",
                    server,
                    "schemaName",
                    "public",
                    "tableName",
                    "earlier",
                    "columns",
                    List.of(Map.of("name", "the price", "type", type, "columnName", "cost")));
            assertRefused(400, () -> admin.post("/v1/foreign-tables", table.apply("int, other int")));
            admin.post("/v1/foreign-tables", table.apply("numeric(5,2)"));
            assertThat(admin.get("/v1/foreign-tables").toString()).contains(howdah.schema());
            assertThat(howdah.run("SELECT \"the price\" FROM prices").value()).isEqualTo("1.50");

            String segments = "/v1/foreign-tables/" + howdah.schema() + ".prices/segments";
            assertThat(admin.post(segments, Map.of("server", server, "tableName", "later"))
                            .path("healthy")
                            .asBoolean())
                    .isTrue();
            assertThat(howdah.run("TABLE prices").value()).isEqualTo("2.50");
            remote.run("ALTER TABLE later ALTER cost TYPE text");
            JsonNode sick = admin.get(segments).path("items").path(0);
            assertThat(sick.path("healthy").asBoolean(true)).isFalse();
            assertThat(sick.path("sqlState").asString()).isEqualTo("42804");

            admin.delete(segments + "/" + server);
            assertRefused(404, () -> admin.delete(segments + "/" + server));
            assertRefused(400, () -> admin.delete("/v1/foreign-servers/" + server));
            assertThat(howdah.run("TABLE prices").value()).isEqualTo("1.50");
            admin.delete("/v1/foreign-servers/" + server + "?cascade=true");
            assertRefused(404, () -> admin.get(segments));
        }
    }

    @Test
    void theQueryTokenReadsButDefinesNothing() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession howdah = cluster.sessionInNewSchema();
                Segment north = Segment.define(howdah, "north");
                HowdahSession user = new HowdahSession(cluster.withQueryToken()).inSchema(howdah.schema())) {
            north.run("CREATE TABLE t AS SELECT 1 id, 2 private");
            Segment.createTable("t", "id int", List.of(north));
            assertThat(user.run("TABLE t").value()).isEqualTo("1");
            user.run("CREATE PROCEDURE drop_it() LANGUAGE sql AS 'DROP FOREIGN TABLE t'");
            user.run("BEGIN; GRANT SELECT ON t TO PUBLIC; CREATE VIEW v AS TABLE t; DROP VIEW v CASCADE; COMMIT");
            for (String statement : List.of(
                    "CREATE SERVER other FOREIGN DATA WRAPPER postgres_fdw",
                    "ALTER SERVER $ OPTIONS (SET port '1')",
                    "DROP SERVER $ CASCADE",
                    "ALTER USER MAPPING FOR USER SERVER $ OPTIONS (DROP password)",
                    "CREATE FOREIGN TABLE other (id int) SERVER $",
                    "ALTER TABLE t ADD COLUMN private int",
                    "ALTER TABLE ONLY (t) RENAME id TO private",
                    "DROP FOREIGN SEGMENT FROM SERVER $ FROM t",
                    "DO 'BEGIN ALTER TABLE t RENAME id TO private; END'",
                    "DO 'BEGIN ALTER TABLE t ADD CHECK (id > 1); END'",
                    "DO 'BEGIN EXECUTE ''DROP FOREIGN TABLE t''; END'",
                    "CALL drop_it()",
                    "DROP SCHEMA " + howdah.schema() + " CASCADE",
                    "UPDATE howdah.foreign_server SET options = '{}'")) {
                assertThat(user.fail(statement.replace("$", north.server())).sqlState())
                        .as(statement)
                        .isEqualTo("42501");
            }
            assertThatThrownBy(() -> user.load("t", "text/csv", Map.of(), new byte[] {'i', 'd', '\n', '1'}))
                    .hasMessageContaining("0A000");

            // Code that the catalog runs by itself, as for an operator, cannot change the shell alone.
            howdah.run("CREATE FUNCTION run(text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; END'");
            howdah.run("CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = run)");
            howdah.run("CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl)");
            assertThat(howdah.fail("SELECT ### 'ALTER TABLE t RENAME id TO private'")
                            .sqlState())
                    .isEqualTo("0A000");
            assertThat(user.run("SELECT id FROM t").value()).isEqualTo("1");

            // The admin's DO block does what its statements would.
            howdah.run("DO 'BEGIN ALTER TABLE t RENAME id TO private; ALTER TABLE t RENAME TO other; END'");
            assertThat(user.run("SELECT private FROM other").value()).isEqualTo("2");
        }
    }

    @Test
    void aPasswordShowsNowhere() throws Exception {
        TestCluster cluster = TestCluster.shared();
        String password = Servers.uniqueName("hidden");
        try (HowdahSession howdah = cluster.sessionInNewSchema();
                Segment north = Segment.define(howdah, "north");
                PostgresSession catalog = cluster.connect("catalog")) {
            Segment.createTable("t", "id int", List.of(north));
            String alter = "ALTER USER MAPPING FOR USER SERVER " + north.server() + " OPTIONS (SET password ";
            List<Object> shown = new ArrayList<>();

            catalog.run("BEGIN; LOCK howdah.user_mapping");
            CompletableFuture<Answer> change = CompletableFuture.supplyAsync(
                    () -> howdah.run(alter + "'" + password + "')"), Thread::startVirtualThread);
            await().until(() -> !catalog.run(
                            "SELECT FROM pg_locks WHERE relation = 'howdah.user_mapping'::regclass AND NOT granted")
                    .rows()
                    .isEmpty());
            JsonNode running = cluster.admin().get("/v1/queries");
            assertThat(running.toString()).contains("SET password '***'");
            shown.add(running);
            shown.add(catalog.run("SELECT string_agg(query, ' ') FROM pg_stat_activity")
                    .value());
            catalog.run("COMMIT");
            change.join();

            shown.add(catalog.run("SELECT string_agg(m::text, ' ') FROM howdah.user_mapping m")
                    .value());
            shown.add(howdah.run("EXPLAIN (VERBOSE) TABLE t").firstColumn());
            Answer.Failed refused = howdah.fail("TABLE t");
            assertThat(refused.problem().toString()).contains("password authentication failed");
            shown.add(refused.problem());
            shown.add(howdah.fail(alter + password + ")").problem());
            shown.add(howdah.fail(alter + "= '" + password + ")").problem());
            shown.add(howdah.fail(alter.replace("MAPPING", "MAPING") + "'" + password + "')")
                    .problem());
            shown.add(howdah.fail("EXPLAIN " + alter + "'" + password + "')").problem());
            howdah.run("BEGIN");
            howdah.run("CREATE ROLE " + Servers.uniqueName("ann") + " LOGIN PASSWORD '" + password + "'");
            howdah.run("ROLLBACK");
            for (String statement : List.of(
                    "CREATE ROLE ann LOGIN PASSWORD '?' SUPERUSER",
                    "CREATE USER ann WITH ENCRYPTED PASSWORD \"?\"",
                    "ALTER ROLE CURRENT_USER PASSWORD ?",
                    "ALTER USER ann PASSWORD '?",
                    "CRATE ROLE ann PASSWORD '?'",
                    "CREATE SUBSCRIPTION s CONNECTION 'password=?' PUBLICATION p",
                    "DO $$ BEGIN CREATE ROLE ann PASSWORD '?'; END $$",
                    "DO $$ BEGIN EXECUTE format('CREATE ROLE %I PASSWORD %L', 'ann', '?'); END $$",
                    "DO $$ DECLARE p text := '?'; BEGIN EXECUTE 'ALTER USER ' || 'ann' || ' PASSWORD ' || quote_literal(p); END $$",
                    "DO $$ BEGIN CREATE USER MAPPING FOR USER SERVER s OPTIONS (password '?'); END $$",
                    "CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$CREATE ROLE ann PASSWORD '?'$$; SELECT f()")) {
                shown.add(howdah.fail(statement.replace("?", password)).problem());
            }
            howdah.run(
                    "CREATE TABLE options (password text); INSERT INTO options (password) VALUES ($$PASSWORD 'x'$$)");
            try (Stream<Path> files = Files.walk(cluster.home().directory(), 2)) {
                List<Path> logs =
                        files.filter(file -> file.toString().endsWith(".log")).toList();
                assertThat(logs).hasSizeGreaterThan(cluster.servers().size());
                for (Path log : logs) {
                    assertThat(Files.readString(log, StandardCharsets.ISO_8859_1)
                                    .contains(password))
                            .as("%s has it", log)
                            .isFalse();
                }
            }
            assertThat(shown.toString()).doesNotContain(password);
        }
    }

    private static void assertRefused(int status, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        ApiError.class, error -> assertThat(error.status()).isEqualTo(status));
    }
}
