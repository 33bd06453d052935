package io.howdah.e2e.api;

import static io.howdah.e2e.api.Http.SQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Sessions, and the ways that a running query is stopped. */
class SessionsIT {
    private final String mark = Servers.uniqueName("mark");
    private final String endless = "SELECT pg_sleep(3600) AS " + mark;
    private TestCluster cluster;
    private Http admin;

    @BeforeEach
    void connect() throws Exception {
        cluster = TestCluster.shared();
        admin = new Http(cluster.admin());
    }

    @Test
    void closingASessionCancelsItsCallAndRollsBack() {
        try (HowdahSession watcher = cluster.sessionInNewSchema()) {
            watcher.run("CREATE TABLE t (id int PRIMARY KEY)");
            String id = open(admin);
            run(admin, id, "BEGIN; INSERT INTO " + watcher.schema() + ".t VALUES (1)")
                    .json();
            CompletableFuture<Http.Reply> call = Http.start(admin.request("/v1/query?session=" + id, SQL, endless));
            admin.awaitRunning(mark);

            run(admin, id, "SELECT 1").problem(409, "55006");
            assertThat(admin.delete("/v1/sessions/" + id).response().statusCode())
                    .isEqualTo(204);

            call.join().problem(409, "57014");
            run(admin, id, "COMMIT").problem(404, "08003");
            assertThat(watcher.run("INSERT INTO t VALUES (1)").rowCount()).isOne();
        }
    }

    @Test
    void theQueryTokenKnowsNothingOfTheAdminsSessionsAndQueries() {
        Http user = new Http(cluster.withQueryToken());
        String id = open(admin);
        CompletableFuture<Http.Reply> call = Http.start(admin.request("/v1/query?session=" + id, SQL, endless));
        String query = admin.awaitRunning(mark).get("id").asString();

        assertThat(user.api().get("/v1/queries").toString()).doesNotContain(id, mark);
        run(user, id, "SELECT 1").problem(404, "08003");
        user.delete("/v1/sessions/" + id).problem(404, "08003");
        user.delete("/v1/queries/" + query).problem(404, "42704");
        assertThat(call).isNotDone();

        admin.delete("/v1/sessions/" + id);
        call.join().problem(409, "57014");
    }

    @Test
    void theAdminCancelsAnyQuery() {
        CompletableFuture<Http.Reply> call =
                Http.start(new Http(cluster.withQueryToken()).request("/v1/query", SQL, endless));
        String id = admin.awaitRunning(mark).get("id").asString();

        admin.delete("/v1/queries/" + id);

        call.join().problem(409, "57014");
        assertThat(call.join().header("Howdah-Query-Id")).isEqualTo(id);
        assertThat(admin.running(mark)).isEmpty();
    }

    @Test
    void aTimeOutStopsTheCallAndSparesTheSession() {
        String id = open(admin);

        Http.Reply reply = Http.send(admin.request("/v1/query?timeoutMs=100&session=" + id, SQL, endless));

        assertThat(reply.problem(409, "57014").get("detail").asString()).contains("timeout");
        assertThat(run(admin, id, "SELECT 1").json().get("rowCount").asInt()).isOne();
        admin.delete("/v1/sessions/" + id);
    }

    @Test
    void aClientThatLeavesStopsASilentQuery() throws Exception {
        try (Socket ignored = admin.open("/v1/query", SQL, endless.length(), endless)) {
            admin.awaitRunning(mark);
        }
        admin.awaitGone(mark);
    }

    @Test
    void aClientThatLeavesStopsAResultThatWouldNeverEnd() throws Exception {
        String sql = "SELECT generate_series(1, 1e15::int8) AS " + mark;
        try (Socket socket = admin.open("/v1/query", SQL, sql.length(), sql)) {
            assertThat(socket.getInputStream().readNBytes(1 << 20)).startsWith("HTTP/1.1 200".getBytes(UTF_8));
        }
        admin.awaitGone(mark);
    }

    @Test
    void aPipelinedRequestIsNotTakenForAClientThatLeft() throws Exception {
        String first = "SELECT pg_sleep(1) AS " + mark;
        try (Socket socket = admin.open("/v1/query", SQL, first.length(), first)) {
            String second = admin.head("/v1/query", SQL, 9).replace("Host:", "Connection: close\r\nHost:");
            socket.getOutputStream().write((second + "SELECT 42").getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .containsSubsequence("HTTP/1.1 200", mark, "HTTP/1.1 200", "[[42]]");
        }
    }

    @Test
    void sessionsAreLimitedAndAnIdleTransactionExpires() throws Exception {
        try (TestCluster small = TestCluster.start(
                        "sessions", 0, "howdah.limits.sessions=2", "howdah.session-expiry.idle-in-transaction=100ms");
                HowdahSession waiter = small.session()) {
            Http http = new Http(small.admin());
            String id = open(http);
            assertThat(http.post("/v1/sessions", "")
                            .problem(503, "53300")
                            .get("hint")
                            .asString())
                    .contains("howdah.limits.sessions");
            run(http, id, "BEGIN; SELECT pg_advisory_xact_lock(1)").json();

            waiter.run("SELECT pg_advisory_xact_lock(1)");

            run(http, id, "COMMIT").problem(404, "08003");
            Http.soon().until(() -> http.post("/v1/sessions", "").response().statusCode() == 201);
        }
    }

    private static String open(Http http) {
        return http.post("/v1/sessions", "").json().get("id").asString();
    }

    private static Http.Reply run(Http http, String session, String sql) {
        return Http.send(http.request("/v1/query?session=" + session, SQL, sql));
    }
}
