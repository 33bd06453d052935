package io.howdah.e2e.wire;

import static io.howdah.e2e.wire.Twins.column;
import static io.howdah.e2e.wire.Twins.execute;
import static io.howdah.e2e.wire.Twins.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.cli.os.Ports;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** LISTEN and NOTIFY. */
class ListenIT {
    private static final int PATIENCE_MILLIS = 30_000;

    /** After each step, what both sessions have heard must be as in PostgreSQL. Channels are for all schemas, so they get a prefix. */
    @Test
    void notificationsFollowTransactions() throws Exception {
        List<String> steps = """
                1 LISTEN @a; LISTEN "@B"; NOTIFY @a, 'own'
                2 NOTIFY @a; NOTIFY "@B", E'é\\n'; NOTIFY @b; NOTIFY @a
                2 SELECT pg_notify('@a', k::text) FROM (SELECT k FROM t ORDER BY k) s
                1 SELECT pg_listening_channels()
                1 SELECT string_agg(c, ',') FROM pg_listening_channels() c
                1 BEGIN; UNLISTEN @a; LISTEN @c
                2 NOTIFY "@B", 'waits'; NOTIFY @a, 'is dropped'
                1 SELECT pg_listening_channels()
                1 COMMIT
                2 BEGIN; NOTIFY @c, 'kept'; SAVEPOINT s; NOTIFY @c, 'undone'; ROLLBACK TO s
                2 COMMIT
                2 NOTIFY @c, 'failed'; SELECT 1 / 0
                1 BEGIN; SAVEPOINT s; LISTEN @d; SAVEPOINT u; UNLISTEN *; RELEASE u; ROLLBACK TO s; LISTEN @e; COMMIT
                1 LISTEN @f; SELECT 1 / 0
                1 BEGIN READ ONLY; LISTEN @g; NOTIFY @g; SELECT pg_notify('@g', 'too'); COMMIT
                1 LISTEN @%s
                1 LISTEN select
                1 SELECT pg_notify('', 'x')
                1 NOTIFY @a, '%s'
                1 SELECT pg_listening_channels()
                1 DISCARD ALL
                2 NOTIFY @c
                1 SELECT pg_listening_channels()
                """.formatted("long".repeat(20), "x".repeat(8000))
                .replace("@", prefix())
                .lines()
                .toList();
        try (Twins twins = new Twins();
                Connection ours = twins.toHowdah();
                Connection theirs = twins.toPostgres()) {
            twins.run("CREATE TABLE t (k int) DISTRIBUTED BY (k); INSERT INTO t VALUES (1), (2), (3)");
            assertThat(heard(List.of(twins.ours, ours), steps))
                    .containsExactlyElementsOf(heard(List.of(twins.theirs, theirs), steps));
        }
    }

    private static List<String> heard(List<Connection> sessions, List<String> steps) throws Exception {
        List<Integer> processes = new ArrayList<>();
        for (Connection session : sessions) {
            processes.add(driver(session).getBackendPID());
        }
        List<String> heard = new ArrayList<>();
        for (String step : steps) {
            String sql = step.substring(2);
            String said = outcome(sessions.get(step.charAt(0) - '1'), connection -> {
                if (sql.startsWith("SELECT")) {
                    return column(connection, sql);
                }
                execute(connection, sql);
                return "done";
            });
            heard.add(said.lines().findFirst().orElseThrow());
            execute(sessions.getFirst(), "SELECT 1");
            for (PGNotification each : driver(sessions.getFirst()).getNotifications()) {
                heard.add(each.getName() + " " + each.getParameter() + " from " + processes.indexOf(each.getPID()));
            }
        }
        return heard;
    }

    @Test
    void anIdleListenerOnAnotherCoordinatorSeesTheSendersWrites() throws Exception {
        TestCluster cluster = TestCluster.shared();
        int port = Ports.pick();
        String channel = prefix();
        try (HowdahSession sender = cluster.sessionInNewSchema();
                TestCluster.Coordinator second = cluster.startCoordinator(service ->
                        service.with(Map.of("howdah.wire.port", Integer.toString(port)), () -> Ports.accepts(port)));
                Connection listener = DriverManager.getConnection(
                        cluster.jdbcUrl().replace(":" + cluster.spec().pgPort(), ":" + port) + "?currentSchema="
                                + sender.schema(),
                        "admin",
                        cluster.spec().secrets().adminToken())) {
            sender.run("CREATE TABLE t (k int) DISTRIBUTED BY (k)");
            execute(listener, "LISTEN " + channel);
            CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> {
                for (int round = 1; round <= 100; round++) {
                    sender.run("INSERT INTO t SELECT generate_series(1, 4); NOTIFY %s, '%d'"
                            .formatted(channel, 4 * round));
                }
            });
            for (int rows = 0; rows < 400; ) {
                PGNotification[] arrived = driver(listener).getNotifications(PATIENCE_MILLIS);
                assertThat(arrived).isNotEmpty();
                for (PGNotification each : arrived) {
                    rows += 4;
                    assertThat(each.getParameter()).isEqualTo(Integer.toString(rows));
                }
                assertThat(Integer.parseInt(
                                column(listener, "SELECT count(*) FROM t").getFirst()))
                        .isGreaterThanOrEqualTo(rows);
            }
            sending.join();
        }
    }

    @Test
    void listenersEndWithTheConnectionThatTheyShare() throws Exception {
        String channel = prefix();
        try (Twins twins = new Twins();
                Connection later = twins.toHowdah();
                PostgresSession catalog = TestCluster.shared().connect("catalog")) {
            execute(twins.ours, "LISTEN " + channel);
            catalog.run(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'howdah notifications'");
            assertThatThrownBy(() -> driver(twins.ours).getNotifications(PATIENCE_MILLIS))
                    .hasMessageContaining("hears notifications");

            execute(later, "LISTEN " + channel + "; NOTIFY " + channel);
            assertThat(driver(later).getNotifications()).hasSize(1);
        }
    }

    @Test
    void whatCouldNotBeDeliveredIsRefused() throws Exception {
        try (HowdahSession rest = TestCluster.shared().sessionInNewSchema();
                Twins twins = new Twins()) {
            assertThat(rest.fail("LISTEN c").sqlState()).isEqualTo("0A000");
            rest.run("UNLISTEN *");
            for (String code : List.of(
                    "DO 'BEGIN LISTEN c; END'",
                    "CREATE FUNCTION f(c text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('LISTEN %I', c); END $$")) {
                assertThatThrownBy(() -> execute(twins.ours, code)).hasFieldOrPropertyWithValue("SQLState", "0A000");
            }
            execute(twins.ours, "DO 'DECLARE listen int; BEGIN PERFORM CASE WHEN true THEN listen END; END'");
        }
    }

    private static String prefix() {
        return "c" + UUID.randomUUID().toString().substring(0, 8);
    }

    private static PGConnection driver(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class);
    }
}
