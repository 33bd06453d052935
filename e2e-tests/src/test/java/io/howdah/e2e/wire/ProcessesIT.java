package io.howdah.e2e.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.os.Ports;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Session;
import io.howdah.e2e.harness.TestCluster;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Sessions of one coordinator see, cancel and end those of another. */
class ProcessesIT {
    private static final int CANCEL_REQUEST = 80877102;
    private static final int OTHER_PORT = Ports.pick();

    private static TestCluster cluster;
    private static TestCluster.Coordinator other;
    private static HowdahSession owner;
    /** On the other coordinator. */
    private static HowdahSession watcher;

    @BeforeAll
    static void start() throws Exception {
        cluster = TestCluster.shared();
        other = cluster.startCoordinator(
                service -> service.with(Map.of("howdah.wire.port", Integer.toString(OTHER_PORT)), service::isReady));
        watcher = new HowdahSession(other.admin());
        owner = cluster.sessionInNewSchema();
        owner.run("CREATE TABLE spread AS SELECT k, 0 AS v FROM generate_series(1, 9) k DISTRIBUTED BY (k)");
        owner.run("CREATE TABLE kept AS TABLE spread");
    }

    @AfterAll
    static void stop() throws Exception {
        watcher.close();
        owner.close();
        other.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"spread", "kept"})
    void aWaitIsSeenCancelledAndEnded(String table) throws Exception {
        String update = "UPDATE " + owner.schema() + "." + table + " SET v = v + 1 WHERE k = 1";
        try (PostgresSession holder = cluster.wireSession();
                PostgresSession waiter = cluster.wireSession()) {
            int holds = holder.backendPid();
            int waits = waiter.backendPid();
            assertThat(waiter.run("SELECT pg_backend_pid()").value()).isEqualTo(Integer.toString(waits));
            holder.run("SET application_name = holder; BEGIN");
            holder.run(update);

            CompletableFuture<Answer> blocked = inBackground(waiter, update);
            awaitRow(
                    "pg_blocking_pids(pid), state, wait_event_type, wait_event, query",
                    waits,
                    "{" + holds + "}",
                    "active",
                    "Lock",
                    "transactionid",
                    update);
            awaitRow(
                    "application_name, state, wait_event, query, client_addr",
                    holds,
                    "holder",
                    "idle in transaction",
                    "ClientRead",
                    update,
                    Ports.HOST);
            assertThat(watcher.run(
                                    "SELECT locktype, pg_isolation_test_session_is_blocked(pid, ARRAY[$2::int])"
                                            + " FROM pg_locks WHERE pid = $1 AND NOT granted",
                                    waits,
                                    holds)
                            .rows())
                    .containsExactly(List.of("transactionid", "t"));

            assertThat(watcher.run("SELECT pg_cancel_backend($1)", waits).value())
                    .isEqualTo("t");
            assertThat(sqlState(blocked)).isEqualTo("57014");

            blocked = inBackground(waiter, update);
            awaitRow("wait_event_type", waits, "Lock");
            owner.run(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))",
                    holds);
            assertThat(sqlState(blocked)).isEqualTo("57P01");

            watcher.run("SELECT pg_terminate_backend($1)", holds);
            owner.run("SELECT FROM " + table + " FOR UPDATE NOWAIT");
            assertThat(holder.fail("SELECT 1").sqlState()).isEqualTo("57P01");
            assertThat(owner.run("SELECT sum(v) FROM " + table).value()).isEqualTo("0");
            assertThat(watcher.run("SELECT pg_terminate_backend($1)", holds).value())
                    .isEqualTo("f");
        }
    }

    @Test
    void anIdleConnectionIsToldAtOnce() throws Exception {
        String token = cluster.spec().secrets().queryToken();
        try (Conversation idle =
                new Conversation(cluster.jdbcUrl() + "?ApplicationName=" + owner.schema(), "query", token)) {
            watcher.run(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1",
                    owner.schema());
            idle.listen();
            assertThat(idle.heard()).containsExactly("E FATAL 57P01");
        }
    }

    @Test
    void aCopyThatWaitsForItsClientLetsGoOfItsLocks() throws Exception {
        try (PostgresSession loader = cluster.wireSession()) {
            loader.jdbc().unwrap(PGConnection.class).getCopyAPI().copyIn("COPY " + owner.schema() + ".kept FROM STDIN");
            owner.run("SELECT pg_terminate_backend($1)", loader.backendPid());
            owner.run("BEGIN; LOCK kept NOWAIT; COMMIT");
        }
    }

    @Test
    void aRestSessionEndsToo() {
        HowdahSession session = cluster.session();
        String pid = session.run("SELECT pg_backend_pid()").value();
        assertThat(watcher.run("SELECT pg_terminate_backend(" + pid + ")").value())
                .isEqualTo("t");
        assertThat(session.fail("SELECT 1").sqlState()).isEqualTo("08003");
    }

    @Test
    void aSessionCanEndItself() {
        try (PostgresSession session = cluster.wireSession()) {
            assertThat(session.fail("SELECT pg_terminate_backend(pg_backend_pid())")
                            .sqlState())
                    .isEqualTo("57P01");
            assertThat(session.fail("SELECT 1").sqlState()).startsWith("08");
        }
    }

    @Test
    void theQueryTokenNeitherReadsNorEndsTheAdminsStatements() throws Exception {
        try (PostgresSession admin = cluster.wireSession();
                HowdahSession query = new HowdahSession(cluster.withQueryToken())) {
            int pid = admin.backendPid();
            admin.run("BEGIN; SELECT 'secret'");

            assertThat(query.run("SELECT query, state IS NULL FROM pg_stat_activity WHERE pid = $1", pid)
                            .rows())
                    .containsExactly(List.of("<insufficient privilege>", "t"));
            for (String sql : List.of(
                    "SELECT pg_cancel_backend(" + pid + ")",
                    "SELECT pg_terminate_backend(" + pid + ")",
                    "SELECT query FROM pg_stat_get_activity(NULL)",
                    "DO 'BEGIN PERFORM query FROM pg_stat_activity; END'",
                    "DO 'BEGIN PERFORM pg_terminate_backend(" + pid + "); END'")) {
                assertThat(query.fail(sql).sqlState()).as(sql).isEqualTo("42501");
            }
            query.run("DO $$ BEGIN RAISE INFO USING ERRCODE = 'HS001', MESSAGE = 'TERMINATE " + pid + "'; END $$");
            admin.run("COMMIT");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.0", "3.2"})
    void aCancelRequestWorksThroughAnotherCoordinator(String protocol) throws Exception {
        String url = cluster.jdbcUrl() + "?protocolVersion=" + protocol + "&socketFactory=" + Detour.class.getName();
        try (Connection connection = DriverManager.getConnection(
                url, "admin", cluster.spec().secrets().adminToken())) {
            int pid = connection.unwrap(PGConnection.class).getBackendPID();
            CompletableFuture<String> sleep = CompletableFuture.supplyAsync(
                    () -> {
                        try {
                            return "slept "
                                    + connection
                                            .createStatement()
                                            .execute("SELECT pg_sleep(600) FROM " + owner.schema() + ".spread");
                        } catch (SQLException e) {
                            return e.getSQLState();
                        }
                    },
                    Thread::startVirtualThread);
            awaitRow("wait_event", pid, "PgSleep");

            cancelWithWrongKey(pid, protocol.equals("3.0") ? 4 : 32);
            assertThat(watcher.run("SELECT state FROM pg_stat_activity WHERE pid = $1", pid)
                            .value())
                    .isEqualTo("active");
            Detour.TAKEN.set(true);
            connection.unwrap(PGConnection.class).cancelQuery();
            assertThat(Detour.TAKEN.get()).isFalse();
            assertThat(sleep.join()).isEqualTo("57014");
        }
    }

    /** Sends the next connection that a thread makes to the other coordinator, as a load balancer may. */
    public static final class Detour extends Conversation.Sockets {
        static final ThreadLocal<Boolean> TAKEN = ThreadLocal.withInitial(() -> false);

        @Override
        public Socket createSocket() {
            return new Socket() {
                @Override
                public void connect(SocketAddress address, int timeout) throws IOException {
                    super.connect(
                            TAKEN.get() ? new InetSocketAddress(InetAddress.getLoopbackAddress(), OTHER_PORT) : address,
                            timeout);
                    TAKEN.remove();
                }
            };
        }
    }

    /** The coordinator hangs up when it has dealt with the request. */
    private static void cancelWithWrongKey(int pid, int keyBytes) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), OTHER_PORT)) {
            DataOutputStream out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(3 * Integer.BYTES + keyBytes);
            out.writeInt(CANCEL_REQUEST);
            out.writeInt(pid);
            out.write(new byte[keyBytes]);
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    private static void awaitRow(String columns, int pid, String... values) {
        await().pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () -> assertThat(watcher.run("SELECT " + columns + " FROM pg_stat_activity WHERE pid = $1", pid)
                                        .rows())
                                .containsExactly(List.of(values)));
    }

    private static CompletableFuture<Answer> inBackground(Session session, String sql) {
        return CompletableFuture.supplyAsync(() -> session.attempt(sql), Thread::startVirtualThread);
    }

    private static String sqlState(CompletableFuture<Answer> answer) {
        return Session.expect(Answer.Failed.class, answer.join(), "the blocked statement")
                .sqlState();
    }
}
