package io.howdah.e2e.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.e2e.harness.Deployment;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What clients' connections take from the catalog, on a coordinator that has two places for those that keep one there. */
class ConnectionsIT {
    private static final int CONNECTIONS = 60;
    private static TestCluster cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = TestCluster.start(
                "connections",
                1,
                "howdah.limits.connections=" + CONNECTIONS,
                "howdah.connections=8",
                "howdah.limits.sessions=2",
                "howdah.limits.transactions=4",
                "howdah.session-expiry.idle=1ms",
                "howdah.session-expiry.catalog-connection=1ms");
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
    }

    @Test
    void manyConnectionsShareFewAndKeepTheirOwnValues() throws Exception {
        List<Connection> all = new ArrayList<>();
        try {
            all.add(connect());
            value(all.getFirst(), "CREATE TABLE drawn (k serial); CREATE SEQUENCE other START 100");
            while (all.size() < CONNECTIONS) {
                all.add(connect());
            }
            assertThatThrownBy(() -> open()).hasMessageContaining("howdah.limits.connections");
            for (Connection each : all) {
                value(each, "INSERT INTO drawn DEFAULT VALUES");
                value(each, "SELECT nextval('other'), set_config('my.place', '" + all.indexOf(each) + "', false)");
            }
            for (int i = 0; i < CONNECTIONS; i++) {
                assertThat(
                                value(
                                        all.get(i),
                                        "SELECT concat_ws(' ', pg_catalog.currval('drawn_k_seq'), lastval(), current_setting('my.place'))"))
                        .isEqualTo((i + 1) + " " + (i + 100) + " " + i);
            }
            try (Statement limited = all.getLast().createStatement()) {
                limited.setMaxRows(1);
                ResultSet drawn = limited.executeQuery("SELECT currval('drawn_k_seq')");
                assertThat(drawn.next()).isTrue();
                assertThat(drawn.getInt(1)).isEqualTo(CONNECTIONS);
            }
            value(all.getLast(), "DISCARD SEQUENCES");
            assertThatThrownBy(() -> value(all.getLast(), "SELECT lastval()")).hasMessageContaining("not yet defined");
        } finally {
            for (Connection each : all) {
                each.close();
            }
        }
    }

    @Test
    void aHundredRolesShareAWorkersFewConnections() {
        List<String> roles = IntStream.range(0, 100).mapToObj(i -> "many_" + i).toList();
        try (PostgresSession admin = cluster.wireSession();
                PostgresSession worker = cluster.connect("worker-1")) {
            admin.run("CREATE TABLE common AS SELECT 1 AS k DISTRIBUTED BY (k); GRANT SELECT ON common TO PUBLIC");
            admin.run(String.join(
                    ";",
                    roles.stream()
                            .map(role -> "CREATE USER " + role + " PASSWORD 'many'")
                            .toList()));

            for (String role : roles) {
                try (PostgresSession session = cluster.wireSession(role, "many")) {
                    assertThat(session.run("SELECT current_user FROM common WHERE k = 1")
                                    .value())
                            .isEqualTo(role);
                }
            }

            Deployment.eventually()
                    .untilAsserted(() -> assertThat(worker.run("SELECT FROM pg_stat_activity WHERE usename ^@ 'many_'")
                                    .rowCount())
                            .isLessThanOrEqualTo(8));
        }
    }

    @Test
    void temporaryObjectsAndAdvisoryLocksHaveTheirOwnLimit() throws Exception {
        try (Connection table = connect();
                Connection lock = connect();
                Connection late = connect()) {
            soon(table, "CREATE TEMP TABLE mine AS SELECT 7");
            soon(lock, "SELECT pg_advisory_lock(1)");
            for (String sql : List.of("CREATE TEMP TABLE mine ()", "SELECT pg_advisory_lock(2)")) {
                assertThatThrownBy(() -> value(late, sql)).hasMessageContaining("howdah.limits.sessions");
            }
            assertThat(value(late, "SELECT pg_try_advisory_lock(1)")).isEqualTo("f");
            assertThat(value(lock, "SELECT pg_try_advisory_xact_lock(2) AND pg_advisory_unlock(1)"))
                    .isEqualTo("t");

            soon(late, "CREATE TEMP TABLE mine ()");
            assertThat(value(table, "TABLE mine")).isEqualTo("7");
        }
    }

    @Test
    void aRepeatedRoutedStatementNeedsNoCatalog() throws Exception {
        String sql = "SELECT k FROM routed WHERE k = $1";
        try (Conversation first = talk();
                Conversation second = talk();
                PostgresSession catalog = cluster.connect("catalog")) {
            first.query("CREATE TABLE routed (k int) DISTRIBUTED BY (k)", "INSERT INTO routed VALUES (7)");
            first.parse("", sql).bind("", false, "7").execute(0).sync();
            first.parse("named", sql).bind("named", false, "7").execute(0).sync();
            catalog.run("BEGIN; LOCK routed");
            for (String name : List.of("named", "")) {
                second.parse(name, sql).describe(name).sync();
                second.bind(name, false, "7").execute(0).sync();
                second.bind(name, false, "7").execute(0).sync();
            }
            assertThat(second.heard()).filteredOn("C SELECT 1\0"::equals).hasSize(4);
        }
    }

    private static ConditionFactory patiently() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions();
    }

    private static Conversation talk() {
        return patiently()
                .until(
                        () -> new Conversation(
                                cluster.jdbcUrl() + "?tcpNoDelay=true",
                                "query",
                                cluster.spec().secrets().queryToken()),
                        Objects::nonNull);
    }

    /** The connections of the test before may still be closing. */
    private static Connection connect() {
        return patiently().until(() -> open(), Objects::nonNull);
    }

    private static Connection open() throws SQLException {
        return DriverManager.getConnection(
                cluster.jdbcUrl(), "query", cluster.spec().secrets().queryToken());
    }

    private static void soon(Connection connection, String sql) {
        patiently().untilAsserted(() -> value(connection, sql));
    }

    private static String value(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql) && statement.getResultSet().next()
                    ? statement.getResultSet().getString(1)
                    : "";
        }
    }
}
