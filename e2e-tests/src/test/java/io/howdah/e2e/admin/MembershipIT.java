package io.howdah.e2e.admin;

import static io.howdah.e2e.harness.Deployment.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.client.RemoteJob;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Parallel;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.Deployment;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.SelfSigned;
import java.net.URI;
import java.net.http.HttpRequest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** One cluster's life without a launcher, over TLS: workers come, are mistaken, stop and leave. Each test builds on the last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MembershipIT {
    private static final Map<String, String> IMPATIENT = Map.of("spring.lifecycle.timeout-per-shutdown-phase", "200ms");
    private static final String MEMBER = "This worker is a member";
    private static final String CANNOT_JOIN = "worker \"two\" cannot join: ";
    private static final String SUM = "SELECT sum(v) FROM t";
    private static final int PORT_1 = Ports.pick();
    private static final int PORT_2 = Ports.pick();
    private static final int WIRE_PORT = Ports.pick();
    private static final Map<String, PostgresServer> SERVERS = new ConcurrentHashMap<>();

    private static Deployment deployment;
    private static ApiClient admin;
    private static Deployment.Started coordinator;
    private static Deployment.Started first;
    private static Deployment.Started second;

    @BeforeAll
    static void prepareServers() throws Exception {
        deployment = new Deployment("membership");
        admin = deployment.admin();
        Parallel.each(List.of("catalog", "one", "two"), name -> SERVERS.put(name, deployment.postgres(name)));
    }

    @AfterAll
    static void stop() throws Exception {
        deployment.close();
    }

    @Test
    @Order(1)
    void servicesWaitForTheirServersAndDdlForAWorker() throws Exception {
        Map<String, String> settings = new HashMap<>(IMPATIENT);
        settings.put("howdah.wire.port", Integer.toString(WIRE_PORT));
        coordinator = deployment.coordinator(SERVERS.get("catalog"), settings);
        first = deployment.worker("one", PORT_1, SERVERS.get("one"), IMPATIENT);
        second = deployment.worker("two", PORT_2, SERVERS.get("two"), Map.of());
        coordinator.awaitLog("Waiting for PostgreSQL");
        SERVERS.get("catalog").start();
        eventually().until(admin::isReady);
        try (HowdahSession session = new HowdahSession(admin)) {
            for (String ddl : List.of(
                    "CREATE TABLE early (k int)",
                    "CREATE SCHEMA early",
                    "DO 'BEGIN CREATE TYPE early AS ENUM (); END'")) {
                assertThat(session.fail(ddl).sqlState()).as(ddl).isEqualTo("57P03");
            }
            SERVERS.get("one").start();
            first.awaitLog(MEMBER);
            session.run("CREATE TABLE t (k int PRIMARY KEY, v int) DISTRIBUTED BY (k); CREATE TABLE notes (n int)");
        }
    }

    @Test
    @Order(2)
    void aLateWorkerGetsTheSchemaAndThenItsShareOfEmptyTables() throws Exception {
        SERVERS.get("two").start();
        second.awaitLog(MEMBER);
        await(admin.post("/v1/rebalance", Map.of()));
        assertThat(workers())
                .hasSize(2)
                .allSatisfy(worker -> assertThat(worker.path("shards").asInt()).isBetween(480, 544));
        ask("INSERT INTO t SELECT g, 1 FROM generate_series(1, 100) g");
        assertThat(ask("SELECT count(*) FROM t a JOIN t b ON a.v = b.v").value())
                .isEqualTo("10000");
    }

    @Test
    @Order(3)
    void aDriverMustUseTls() throws Exception {
        String url = "jdbc:postgresql://localhost:" + WIRE_PORT + "/howdah?sslrootcert=" + deployment.authority()
                + "&sslmode=";
        try (Connection connection = DriverManager.getConnection(url + "verify-full", "query", "query");
                ResultSet sum = connection.createStatement().executeQuery(SUM)) {
            assertThat(sum.next()).isTrue();
            assertThat(sum.getInt(1)).isEqualTo(100);
        }
        assertThatExceptionOfType(SQLException.class)
                .isThrownBy(() -> DriverManager.getConnection(url + "disable", "query", "query"))
                .extracting(SQLException::getSQLState)
                .isEqualTo("28000");
    }

    @Test
    @Order(3)
    void aWrongAuthorityHostNameOrSecretIsRefused() throws Exception {
        SelfSigned stranger = SelfSigned.create(deployment.directory(), "stranger");
        PostgresServer server = SERVERS.get("two");
        Deployment.Started distrusting = deployment.worker(
                "three",
                Ports.pick(),
                server,
                Map.of(
                        "spring.ssl.bundle.pem.other.truststore.certificate",
                        stranger.certificate().toString(),
                        "howdah.postgres.ssl-bundle",
                        "other"));
        Deployment.Started misnaming = deployment.worker(
                "three",
                Ports.pick(),
                server,
                Map.of("howdah.postgres.url", server.spec().url("howdah") + "?sslmode=require"));

        URI byAddress = URI.create("https://" + Ports.HOST + ":" + admin.url().getPort());
        for (ApiClient client : List.of(
                admin.trusting(stranger.certificate()), new ApiClient(byAddress, admin.token(), admin.http()))) {
            assertThatExceptionOfType(Failure.class)
                    .isThrownBy(() -> client.get("/v1/workers"))
                    .withMessageContaining("cannot trust");
        }
        assertThatExceptionOfType(ApiError.class)
                .isThrownBy(
                        () -> admin.post("/v1/workers", Map.of("name", "two", "address", Ports.HOST + ":" + PORT_2)))
                .satisfies(e -> assertThat(e.problem().path("errorDetail").asString())
                        .contains("No subject alternative names"));
        assertThatExceptionOfType(ApiError.class)
                .isThrownBy(() -> joinAsSecond(admin.token()))
                .matches(e -> e.status() == 403);

        assertThat(distrusting.awaitExit()).isNotZero();
        assertThat(distrusting.log()).content().contains("cannot connect to howdah.postgres.url", "PKIX");
        assertThat(misnaming.awaitExit()).isNotZero();
        assertThat(misnaming.log())
                .content()
                .contains("cannot connect to howdah.postgres.url", "could not be verified");
    }

    @Test
    @Order(4)
    void aStoppingWorkerLetsItsTransactionCommitAndTakesNoOther() {
        try (HowdahSession session = new HowdahSession(admin)) {
            session.run("BEGIN; UPDATE t SET v = 2");
            second.process().destroy();
            second.awaitLog("Stopping");
            assertThat(failure(SUM).message()).isEqualTo("worker \"two\": the worker is stopping");
            assertThat(session.run("SELECT count(*) FROM t a JOIN t b ON a.v = b.v")
                            .value())
                    .isEqualTo("10000");
            session.run("COMMIT");
        }
        second.awaitExit();
        assertThat(second.log()).content().doesNotContain("Rolling back");
        assertThat(direct("two", "SELECT count(*) FROM pg_prepared_xacts")).isEqualTo("0");
        assertThat(direct("two", "SELECT DISTINCT v FROM t")).isEqualTo("2");
    }

    @Test
    @Order(5)
    void aWorkerWithAnEmptyDatabaseNeverAnswersForTheMember() throws Exception {
        PostgresServer server = SERVERS.get("two");
        direct("two", "CREATE DATABASE empty OWNER howdah_system");
        try (PostgresSession empty = Deployment.connect(server, "empty")) {
            empty.run("ALTER SCHEMA public OWNER TO howdah_user");
        }
        Deployment.Started impostor = deployment.worker(
                "two", PORT_2, server, Map.of("howdah.postgres.url", Deployment.url(server, "empty")));
        impostor.awaitLog("its database is not the one that joined under this name");
        for (String sql : List.of(SUM, "UPDATE t SET v = 0", "CREATE TABLE u (k int) DISTRIBUTED BY (k)")) {
            assertThat(failure(sql).message())
                    .as(sql)
                    .isEqualTo("worker \"two\" does not have the database that it joined with");
        }
        impostor.process().destroy();
        impostor.awaitExit();

        JsonNode jobs = admin.get("/v1/jobs");
        second = deployment.worker("two", PORT_2, server, Map.of());
        second.awaitLog(MEMBER);
        assertThat(ask(SUM).value()).isEqualTo("200");
        assertThat(admin.get("/v1/jobs")).isEqualTo(jobs);
    }

    @Test
    @Order(6)
    void norDoesOneWhoseDatabaseBecomesAnothersWhileItRuns() {
        String reconnect = "; SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename ^@ 'howdah'";
        direct("two", "BEGIN; UPDATE howdah.identity SET worker = -worker; COMMIT" + reconnect);
        eventually()
                .until(() -> failure(SUM)
                        .message()
                        .equals("worker \"two\": the database is not the one that joined the cluster"));
        direct("two", "UPDATE howdah.identity SET worker = -worker RETURNING worker");
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(ask(SUM).value()).isEqualTo("200"));
    }

    @Test
    @Order(7)
    void onlyAnAdministratorBringsBackAWorkerThatWasDrainedOrRemoved() throws Exception {
        await(admin.post("/v1/workers/two/drain", Map.of()));
        joinAsSecond(Deployment.SECRET);
        assertThat(workers().getLast().path("state").asString()).isEqualTo("drained");
        admin.delete("/v1/workers/two");
        assertThatExceptionOfType(ApiError.class)
                .isThrownBy(() -> joinAsSecond(Deployment.SECRET))
                .matches(e -> e.status() == 410);
        assertThat(workers()).hasSize(1);

        await(add("two", PORT_2));
        joinAsSecond(Deployment.SECRET);
        assertThat(workers().getLast().path("state").asString()).isEqualTo("active");
        admin.delete("/v1/workers/two");
    }

    @ParameterizedTest
    @Order(8)
    @CsvSource(delimiter = '|', textBlock = """
            ALTER ROLE howdah_system SUPERUSER                 | howdah_system is a superuser
            ALTER ROLE howdah_system NOBYPASSRLS               | howdah_system lacks BYPASSRLS
            REVOKE howdah_user FROM howdah_system              | howdah_system cannot act as howdah_user
            GRANT howdah_user TO howdah_system WITH SET FALSE  | howdah_system cannot act as howdah_user
            ALTER DATABASE howdah OWNER TO postgres            | howdah_system does not own the database
            ALTER ROLE howdah_user NOLOGIN                     | howdah_user cannot log in
            ALTER ROLE howdah_user SUPERUSER                   | howdah_user is a superuser
            ALTER ROLE howdah_user BYPASSRLS                   | howdah_user has BYPASSRLS
            ALTER ROLE howdah_user CREATEROLE                  | howdah_user has CREATEROLE
            REVOKE CONNECT ON DATABASE howdah FROM howdah_user | howdah_user lacks CONNECT on the database
            REVOKE CREATE ON DATABASE howdah FROM howdah_user  | howdah_user lacks CREATE on the database
            REVOKE TEMP ON DATABASE howdah FROM howdah_user    | howdah_user lacks TEMPORARY on the database
            ALTER SCHEMA public OWNER TO pg_database_owner     | howdah_user does not own the schema public
            ALTER SCHEMA public OWNER TO postgres              | howdah_user does not own the schema public
            REVOKE SET ON PARAMETER session_replication_role FROM howdah_system | howdah_system cannot set session_replication_role
            REVOKE EXECUTE ON FUNCTION pg_stat_get_activity FROM howdah_system  | howdah_system cannot call pg_stat_get_activity
            REVOKE EXECUTE ON FUNCTION pg_terminate_backend FROM howdah_system  | howdah_system cannot call pg_terminate_backend
            """)
    void aWorkerIsToldWhichPrivilegeIsWrongAndTheHintMendsIt(String harm, String reason) {
        direct("two", harm);

        JsonNode refusal = refusalOfSecond();
        direct("two", refusal.path("hint").asString().replace("On its PostgreSQL:", ""));

        assertThat(refusal.path("detail").asString()).isEqualTo(CANNOT_JOIN + reason);
        assertThat(workers()).hasSize(1);
    }

    @Test
    @Order(9)
    void aWorkerIsToldAllThatItLacksAtOnce() throws Exception {
        direct("two", "ALTER ROLE howdah_system NOBYPASSRLS");
        restartSecondServer("SET max_prepared_transactions = 0", "SET max_locks_per_transaction = 64");

        eventually()
                .untilAsserted(() -> assertThat(refusalOfSecond().path("detail").asString())
                        .isEqualTo(CANNOT_JOIN + "its PostgreSQL cannot prepare transactions; "
                                + "its PostgreSQL has room for too few locks; howdah_system lacks BYPASSRLS"));
        assertThat(refusalOfSecond().path("hint").asString()).isEqualTo("""
                On its PostgreSQL:
                Set max_prepared_transactions to at least howdah.connections.
                Set max_locks_per_transaction to at least 256.
                ALTER ROLE howdah_system BYPASSRLS;""");

        direct("two", "ALTER ROLE howdah_system BYPASSRLS");
        restartSecondServer("RESET max_prepared_transactions", "RESET max_locks_per_transaction");
    }

    @Test
    @Order(10)
    void onlyANewWorkerOfAClusterWithRolesNeedsCreaterole() {
        direct("one", "ALTER ROLE howdah_system NOCREATEROLE");
        direct("two", "ALTER ROLE howdah_system NOCREATEROLE");
        direct("catalog", "CREATE ROLE howdah_roles");

        eventually()
                .untilAsserted(() -> assertThat(refusalOfSecond().path("detail").asString())
                        .isEqualTo(CANNOT_JOIN + "howdah_system lacks CREATEROLE, and the cluster has roles"));
        assertThat(add("one", PORT_1).path("state").asString()).isEqualTo("active");

        direct("catalog", "DROP ROLE howdah_roles");
        await(add("two", PORT_2));
        assertThat(workers().getLast().path("state").asString()).isEqualTo("active");
        assertThat(ask(SUM).value()).isEqualTo("200");
        admin.delete("/v1/workers/two");
    }

    @Test
    @Order(11)
    void workThatOutlastsTheGraceIsRolledBack() {
        try (HowdahSession session = new HowdahSession(admin)) {
            session.run("BEGIN; UPDATE t SET v = 3");
            first.process().destroy();
            first.awaitExit();
            assertThat(session.fail("COMMIT").sqlState()).startsWith("08");
        }
        assertThat(direct("one", SUM)).isEqualTo("200");

        String open = admin.post("/v1/sessions", Map.of()).path("id").asString();
        admin.post("/v1/query", Map.of("sql", "INSERT INTO notes VALUES (1)"));
        admin.post("/v1/query", Map.of("session", open, "sql", "BEGIN; INSERT INTO notes VALUES (2)"));
        CompletableFuture<ApiError> sleeper = CompletableFuture.supplyAsync(
                () -> assertThatExceptionOfType(ApiError.class)
                        .isThrownBy(() -> admin.post("/v1/query", Map.of("sql", "SELECT pg_sleep(3600)")))
                        .actual(),
                Thread::startVirtualThread);
        String sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
        eventually().until(() -> direct("catalog", sleepers).equals("1"));
        coordinator.process().destroy();
        assertThat(sleeper.join().sqlState()).isEqualTo("57P01");
        coordinator.awaitExit();
        assertThat(coordinator.log()).content().contains("Rolling back 2").doesNotContain("to recovery");
        assertThat(direct("catalog", sleepers)).isEqualTo("0");
        assertThat(direct("catalog", "TABLE notes")).isEqualTo("1");
    }

    private static JsonNode add(String name, int port) {
        return admin.post("/v1/workers", Map.of("name", name, "address", "localhost:" + port));
    }

    private static JsonNode refusalOfSecond() {
        return assertThatExceptionOfType(ApiError.class)
                .isThrownBy(() -> add("two", PORT_2))
                .actual()
                .problem();
    }

    private static void restartSecondServer(String... changes) throws Exception {
        for (String change : changes) {
            direct("two", "ALTER SYSTEM " + change);
        }
        SERVERS.get("two").stop();
        SERVERS.get("two").start();
    }

    private static void joinAsSecond(String secret) throws Exception {
        admin.send(admin.request("/internal/join?name=two&address=localhost:" + PORT_2)
                        .header("Howdah-Secret", secret)
                        .POST(HttpRequest.BodyPublishers.noBody()))
                .body()
                .close();
    }

    private static void await(JsonNode job) {
        new RemoteJob(admin, job).await(progress -> {});
    }

    private static List<JsonNode> workers() {
        return admin.get("/v1/workers").path("items").valueStream().toList();
    }

    private static Answer.Rows ask(String sql) {
        try (HowdahSession session = new HowdahSession(admin)) {
            return session.run(sql);
        }
    }

    private static Answer.Failed failure(String sql) {
        try (HowdahSession session = new HowdahSession(admin)) {
            return session.fail(sql);
        }
    }

    /** Goes past Howdah. Returns the result's values. */
    private static String direct(String server, String sql) {
        try (PostgresSession postgres = Deployment.connect(SERVERS.get(server), "howdah")) {
            return String.join(",", postgres.run(sql).firstColumn());
        }
    }
}
