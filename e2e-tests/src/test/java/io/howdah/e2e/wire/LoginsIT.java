package io.howdah.e2e.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.Deployment;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.Session;
import io.howdah.e2e.harness.TestCluster;
import java.io.ByteArrayInputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import tools.jackson.databind.JsonNode;

/** How roles get in, and what keeps them apart. The oracle files cover their privileges. */
class LoginsIT {
    private static final String DENIED = "42501";

    private final String prefix = Servers.uniqueName("login");
    private final String ann = prefix + "_ann";
    private final String bob = prefix + "_bob";
    private final String password = Servers.uniqueName("secret");
    private TestCluster cluster;
    private HowdahSession admin;

    @BeforeEach
    void createRoles() throws Exception {
        cluster = TestCluster.shared();
        admin = cluster.sessionInNewSchema();
        admin.run("""
                CREATE USER %1$s PASSWORD '%3$s'; CREATE USER %2$s PASSWORD '%3$s';
                ALTER ROLE %1$s SET search_path = %4$s; ALTER ROLE %2$s SET search_path = %4$s;
                GRANT USAGE ON SCHEMA %4$s TO PUBLIC;
                CREATE TABLE pay AS SELECT id, id %% 7 AS grade FROM generate_series(1, 30000) id DISTRIBUTED BY (id);
                GRANT SELECT, INSERT (id) ON pay TO %1$s""".formatted(ann, bob, password, admin.schema()));
    }

    @AfterEach
    void dropRoles() {
        admin.close();
        cluster.dropRoles(prefix);
    }

    @Test
    void aWrongPasswordLooksLikeAnUnknownRole() {
        SQLException wrong = refusal(ann, "guess");
        SQLException unknown = refusal(prefix + "_nobody", "guess");

        assertThat(wrong.getSQLState()).isEqualTo("28P01").isEqualTo(unknown.getSQLState());
        assertThat(wrong.getMessage()).isEqualTo(unknown.getMessage().replace(prefix + "_nobody", ann));
    }

    @Test
    void aLoginFollowsTheRolesAttributes() {
        admin.run("ALTER ROLE " + ann + " CONNECTION LIMIT 1");
        try (PostgresSession first = logIn(ann)) {
            assertThat(refusal(ann, password).getSQLState()).isEqualTo("53300");
            first.run("ALTER ROLE CURRENT_USER PASSWORD 'its own'");
        }
        admin.run("ALTER ROLE " + ann + " CONNECTION LIMIT -1");
        assertThat(refusal(ann, password).getSQLState()).isEqualTo("28P01");
        cluster.wireSession(ann, "its own").close();

        admin.run("ALTER ROLE " + bob + " VALID UNTIL 'yesterday'");
        assertThat(refusal(bob, password).getSQLState()).isEqualTo("28P01");
        admin.run("ALTER ROLE " + bob + " VALID UNTIL 'infinity' NOLOGIN");
        assertThat(refusal(bob, password).getSQLState()).isEqualTo("28000");
    }

    @Test
    void aPasswordOpensNoServerAndIsWrittenNowhere() throws Exception {
        try (PostgresSession session = logIn(ann)) {
            session.run("SELECT count(*) FROM pay");
            Answer.Failed failed = admin.fail("ALTER ROLE " + ann + " PASSWORD '" + password + "' VALID UNTIL 'never'");
            assertThat(failed.problem().toString()).doesNotContain(password);
        }
        assertThat(cluster.admin().get("/v1/queries").toString()).doesNotContain(password);
        String worker = "jdbc:postgresql://%s:%d/%s"
                .formatted(Ports.HOST, cluster.spec().workers().getFirst().postgresPort(), HowdahDatabase.NAME);
        assertThatThrownBy(
                        () -> DriverManager.getConnection(worker, ann, password).close())
                .hasMessageContaining("password authentication failed");
        try (Stream<Path> logs = Files.find(
                cluster.home().directory(), 2, (path, about) -> path.toString().endsWith(".log"))) {
            assertThat(logs)
                    .isNotEmpty()
                    .allSatisfy(log -> assertThat(log).content().doesNotContain(password));
        }
    }

    @Test
    void aTokenStandsForItsRoleUntilItIsRevoked() {
        JsonNode issued = cluster.admin().post("/v1/tokens", Map.of("role", ann));
        String token = issued.path("token").asString();
        ApiClient api = new ApiClient(cluster.spec().url(), token);
        try (HowdahSession session = new HowdahSession(api)) {
            assertThat(session.run("SELECT session_user || count(*) FROM pay").value())
                    .isEqualTo(ann + 30000);
        }
        assertThat(status(() -> api.post("/v1/tokens", Map.of("role", bob)))).isEqualTo(403);
        try (PostgresSession catalog = cluster.connect("catalog")) {
            assertThat(catalog.run("TABLE howdah.role_token").rows().toString()).doesNotContain(token.substring(7));
        }

        cluster.admin().delete("/v1/tokens/" + issued.path("id"));

        assertThat(status(() -> api.get("/v1/token"))).isEqualTo(401);
    }

    @Test
    void copyAndLoadsNeedTheirPrivileges() throws Exception {
        try (PostgresSession session = logIn(ann);
                PostgresSession other = logIn(bob);
                HowdahSession rest = new HowdahSession(cluster.withTokenFor(ann))) {
            assertThat(copyIn(session, "pay (id)", "1\n2\n3\n")).isEqualTo(3);
            assertThatThrownBy(() -> copyIn(session, "pay", "1\t1\n")).hasMessageContaining("permission denied");
            assertThatThrownBy(() -> copyIn(other, "pay (id)", "1\n")).hasMessageContaining("permission denied");
            assertThatThrownBy(() -> copyOut(other)).hasMessageContaining("permission denied");
            String table = admin.schema() + ".pay";
            assertThat(rest.load(table, "text/csv", Map.of(), "id\n4\n".getBytes(UTF_8)))
                    .isOne();
            assertThatThrownBy(() -> rest.load(table, "text/csv", Map.of(), "id,grade\n4,4\n".getBytes(UTF_8)))
                    .hasMessageContaining(DENIED);

            admin.run("ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON pay USING (id = 4)");
            assertThat(copyOut(session).lines()).containsExactlyInAnyOrder("4\t4", "4\t\\N");
        }
    }

    @Test
    void aLoadWithKeysAcrossWorkersDoesToo() throws Exception {
        admin.run("DELETE FROM pay WHERE id > 5; ALTER TABLE pay ADD code serial UNIQUE");
        admin.run("GRANT USAGE ON pay_code_seq TO " + ann);
        try (PostgresSession session = logIn(ann)) {
            assertThat(copyIn(session, "pay (id)", "1\n2\n")).isEqualTo(2);
            assertThat(session.run("SELECT max(code) FROM pay").value()).isEqualTo("7");
            assertThatThrownBy(() -> copyIn(session, "pay (id, grade)", "1\t1\n"))
                    .hasMessageContaining("permission denied for table pay");

            admin.run("ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY any_row ON pay USING (true)");
            assertThatThrownBy(() -> copyIn(session, "pay (id)", "1\n")).hasMessageContaining("row-level security");
        }
    }

    @Test
    void anErrorShowsNoValueThatItsRoleMayNotRead() {
        admin.run("""
                CREATE TABLE kinds (kind text PRIMARY KEY, n int) DISTRIBUTED REPLICATED;
                CREATE TABLE cards (id int, n int CHECK (n > 0), kind text REFERENCES kinds, pin text, UNIQUE (n, pin) DEFERRABLE) DISTRIBUTED BY (id);
                INSERT INTO kinds VALUES ('hidden', 1);
                INSERT INTO cards VALUES (1, 1, 'hidden', 'hidden'), (2, 2, NULL, 'hidden');
                GRANT SELECT (id, n), UPDATE (id, n) ON cards TO %1$s;
                GRANT DELETE ON kinds TO %1$s""".formatted(bob));
        try (HowdahSession session = new HowdahSession(cluster.withTokenFor(bob))) {
            for (String write : List.of(
                    "UPDATE cards SET n = 0 WHERE id = 1",
                    "UPDATE cards SET id = 3, n = 0 WHERE id = 1",
                    "UPDATE cards SET n = 2 WHERE id = 1",
                    "DELETE FROM kinds",
                    "SET CONSTRAINTS ALL DEFERRED; UPDATE cards SET n = 2 WHERE id = 1")) {
                Answer.Failed failed = session.fail(write);
                assertThat(failed.sqlState()).as(write).startsWith("23");
                assertThat(failed.problem().toString()).as(write).doesNotContain("hidden");
                assertThat(admin.fail(write).problem().toString()).as(write).contains("hidden");
            }
        }
    }

    @Test
    void nobodyElseSeesOrStopsAStatement() throws Exception {
        String marked = "SELECT pg_sleep(300) AS " + prefix;
        String seen = "SELECT pid FROM pg_stat_activity WHERE query LIKE '%' || 'sleep(300) AS " + prefix
                + "%' AND pid <> pg_backend_pid()";
        try (PostgresSession sleeper = logIn(ann);
                PostgresSession catalog = cluster.connect("catalog")) {
            CompletableFuture<Answer> answer =
                    CompletableFuture.supplyAsync(() -> sleeper.attempt(marked), Thread::startVirtualThread);
            Deployment.eventually().until(() -> catalog.run(seen).rowCount() == 1);
            int pid = sleeper.backendPid();
            String id = listed(cluster.admin(), marked).getFirst().path("id").asString();

            for (ApiClient api : List.of(cluster.withTokenFor(bob), cluster.withQueryToken())) {
                assertThat(listed(api, marked)).isEmpty();
                assertThat(status(() -> api.delete("/v1/queries/" + id))).isIn(403, 404);
                try (Session other = new HowdahSession(api)) {
                    assertThat(other.run(seen).rows()).isEmpty();
                    assertThat(other.fail("SELECT pg_cancel_backend(" + pid + ")")
                                    .sqlState())
                            .isEqualTo(DENIED);
                }
            }
            assertThat(answer).isNotDone();
            cluster.admin().delete("/v1/queries/" + id);
            assertThat(answer.join().toString()).contains("57014");
        }
    }

    @Test
    void theRowsThatAPlanMovesAreItsOwn() {
        try (PostgresSession reader = logIn(ann);
                PostgresSession other = logIn(bob);
                PostgresSession worker = cluster.connect("worker-1")) {
            reader.run(
                    "BEGIN; DECLARE c CURSOR FOR SELECT * FROM pay a FULL JOIN pay b ON a.id + 1 = b.id + 2; FETCH c");
            List<String> scratch = worker.run(
                            "SELECT oid::regclass FROM pg_class WHERE relnamespace = 'howdah_scratch'::regnamespace AND relkind IN ('r', 'v')")
                    .firstColumn();

            assertThat(scratch).isNotEmpty();
            for (String table : scratch) {
                assertThat(worker.attempt("SET ROLE " + bob + "; TABLE " + table)
                                .toString())
                        .contains(DENIED);
                worker.run("RESET ROLE");
            }
            assertThat(other.fail("FETCH c").sqlState()).isEqualTo("34000");
        }
    }

    private PostgresSession logIn(String role) {
        return cluster.wireSession(role, password);
    }

    private SQLException refusal(String role, String attempt) {
        return catchThrowableOfType(
                SQLException.class,
                () -> DriverManager.getConnection(cluster.jdbcUrl(), role, attempt)
                        .close());
    }

    private static int status(Runnable call) {
        return catchThrowableOfType(ApiError.class, call::run).status();
    }

    private static List<JsonNode> listed(ApiClient api, String sql) {
        return api.get("/v1/queries")
                .path("items")
                .valueStream()
                .filter(item -> item.toString().contains(sql))
                .toList();
    }

    private static long copyIn(PostgresSession session, String target, String rows) throws Exception {
        return session.copyIn("COPY " + target + " FROM STDIN", new ByteArrayInputStream(rows.getBytes(UTF_8)));
    }

    private static String copyOut(PostgresSession session) throws Exception {
        StringWriter rows = new StringWriter();
        session.jdbc().unwrap(PGConnection.class).getCopyAPI().copyOut("COPY pay TO STDOUT", rows);
        return rows.toString();
    }
}
