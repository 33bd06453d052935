package io.howdah.e2e.api;

import static io.howdah.e2e.api.Http.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.cli.os.Ports;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** Each session is opened on one coordinator, its holder, and used through another. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ForwardingIT {
    private static final String ENDLESS = "SELECT repeat('x', 1000), generate_series(1, 2000000000) AS endless";

    private static TestCluster cluster;
    private static TestCluster.Coordinator second;
    private static HowdahSession owner;
    private static Http holder;
    private static Http front;
    private String session;

    @BeforeAll
    static void startSecondCoordinator() throws Exception {
        cluster = TestCluster.killable();
        second = cluster.startCoordinator();
        holder = new Http(second.admin());
        front = new Http(cluster.admin());
        owner = cluster.sessionInNewSchema();
        owner.run("CREATE TABLE t (k int, v numeric) DISTRIBUTED BY (k)");
    }

    @AfterAll
    static void stopSecondCoordinator() throws Exception {
        second.close();
        owner.close();
    }

    @BeforeEach
    void openSession() {
        session = holder.post("/v1/sessions", "").json().path("id").asString();
        sql("SET search_path = " + owner.schema() + "; TRUNCATE t").json();
    }

    @AfterEach
    void closeSession() {
        front.delete("/v1/sessions/" + session);
    }

    private String queryPath() {
        return "/v1/query?session=" + session;
    }

    private String loadPath(String table) {
        return "/v1/tables/" + table + "/rows?session=" + session;
    }

    private HttpRequest.Builder request(String sql) {
        return front.request(queryPath(), Http.SQL, sql);
    }

    private Http.Reply sql(String sql) {
        return Http.send(request(sql));
    }

    private static String rows(int count) {
        return IntStream.range(0, count).mapToObj(k -> k + ",1\n").collect(Collectors.joining("", "k,v\n", ""));
    }

    @Test
    void oneTransactionTakesEveryKindOfCall() {
        sql("BEGIN").json();
        assertThat(front.api()
                        .get("/v1/sessions/" + session)
                        .path("transaction")
                        .asString())
                .isEqualTo("open");
        Http.Reply inserted = front.post("/v1/query", """
                {"session": "%s", "sql": "INSERT INTO t VALUES (-1, $1) RETURNING v::text", "params": [0.10000000000000000000010]}
                """.formatted(session));
        assertThat(inserted.json().at("/rows/0/0").asString()).isEqualTo("0.10000000000000000000010");
        assertThat(inserted.header("Howdah-Query-Id")).isNotEmpty();
        assertThat(Http.send(front.request(loadPath("t"), Http.CSV, rows(50_000)))
                        .json()
                        .path("rowCount")
                        .asInt())
                .isEqualTo(50_000);
        JsonNode batch = front.api()
                .post(
                        "/v1/batch",
                        Map.of("session", session, "statements", List.of(Map.of("sql", "SELECT count(*) FROM t"))));
        assertThat(batch.at("/results/0/rows/0/0").asInt()).isEqualTo(50_001);
        assertThat(front.api().get("/v1/transactions").path("items").valueStream())
                .anySatisfy(open -> assertThat(open.path("servers").toString()).contains("worker-1", "worker-2"));

        assertThat(front.delete("/v1/sessions/" + session).response().statusCode())
                .isEqualTo(204);
        assertThat(owner.run("SELECT count(*) FROM t").value()).isEqualTo("0");
        front.delete("/v1/sessions/" + session).problem(404, "08003");
        sql("SELECT 1").problem(404, "08003");
    }

    @Test
    void errorsArriveAsTheyWouldDirectly() {
        sql("SELECT 1 / 0").problem(400, "22012");
        Http.send(front.request(loadPath("absent"), Http.CSV, rows(400_000))).problem(404, "42P01");
        String late = "SELECT repeat('x', 100), 1 / (50000 - g) FROM generate_series(1, 50000) g";
        assertThat(sql(late).json().at("/error/sqlState").asString()).isEqualTo("22012");
        assertThatThrownBy(() -> Http.send(request(late).setHeader("Accept", Http.CSV)))
                .hasRootCauseInstanceOf(IOException.class);
    }

    @Test
    void anIdGivesNothingThatItsTokenDoesNot() {
        Http limited = new Http(cluster.withQueryToken());
        Http.send(limited.request(queryPath(), Http.SQL, "SELECT 1")).problem(404, "08003");
        limited.delete("/v1/sessions/" + session).problem(404, "08003");
        for (Http coordinator : List.of(front, holder)) {
            Http.send(coordinator
                            .request(queryPath(), Http.SQL, "SELECT 1")
                            .setHeader("Authorization", "Bearer wrong")
                            .header("Howdah-Forwarded", "true"))
                    .problem(401, "28000");
        }
    }

    @Test
    void aClientCannotChooseWhereACallGoes() throws IOException {
        try (ServerSocketChannel bait =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            bait.configureBlocking(false);
            String address = Ports.HOST + ":" + bait.socket().getLocalPort();
            String rest = session.substring(session.indexOf('-'));
            for (String forged : List.of("0123456789ab" + rest, address, address + rest, "-")) {
                Http.send(front.request("/v1/query?session=" + forged, Http.SQL, "SELECT 1"))
                        .problem(404, "08003");
                front.delete("/v1/queries/" + forged).problem(404, "42704");
            }
            assertThat(bait.accept()).isNull();
        }
        try (PostgresSession user = cluster.connectAsUser("catalog")) {
            assertThat(user.fail("UPDATE howdah.coordinator SET address = address")
                            .sqlState())
                    .isEqualTo("42501");
        }
    }

    @Test
    void aQueryIsListedOnceAndCancelledThroughEither() {
        CompletableFuture<Http.Reply> reply = Http.start(request("SELECT pg_sleep(3600) AS listed"));
        String id = front.awaitRunning("AS listed").path("id").asString();
        assertThat(holder.api().get("/v1/queries").path("items").valueStream())
                .filteredOn(query -> query.toString().contains("AS listed"))
                .hasSize(1);
        Http limited = new Http(cluster.withQueryToken());
        assertThat(limited.running("AS listed")).isEmpty();
        limited.delete("/v1/queries/" + id).problem(404, "42704");
        assertThat(front.delete("/v1/queries/" + id).response().statusCode()).isEqualTo(204);
        reply.join().problem(409, "57014");
    }

    @Test
    void aClientThatLeavesCancels() throws IOException {
        for (String sql : List.of("SELECT pg_sleep(3600) AS endless", ENDLESS)) {
            try (Socket client = front.open(queryPath(), Http.SQL, sql.length(), sql)) {
                holder.awaitRunning("AS endless");
                if (sql.equals(ENDLESS)) {
                    assertThat(client.getInputStream().readNBytes(1_000_000)).hasSize(1_000_000);
                }
            }
            holder.awaitGone("AS endless");
        }
    }

    @Test
    void halfALoadLoadsNothing() throws IOException {
        String half = rows(1000);
        try (Socket client = front.open(loadPath("t"), Http.CSV, 2L * half.length(), half)) {
            holder.awaitRunning("COPY t");
            client.shutdownOutput();
            holder.awaitGone("COPY t");
        }
        assertThat(sql("SELECT count(*) FROM t").json().at("/rows/0/0").asInt()).isZero();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aStoppingHolderLetsItsTransactionCommitAndIsThenGone() throws Exception {
        String idle = holder.post("/v1/sessions", "").json().path("id").asString();
        sql("BEGIN; INSERT INTO t SELECT generate_series(1, 20)").json();
        ProcessHandle.of(second.service().pid().orElseThrow()).orElseThrow().destroy();
        soon().until(() -> holder.sql("SELECT 1").response().statusCode() == 503);
        assertThat(second.admin().isReady()).isFalse();
        holder.post("/v1/sessions", "").problem(503, "57P03");
        Http.send(front.request("/v1/query?session=" + idle, Http.SQL, "BEGIN")).problem(404, "08003");

        sql("COMMIT").json();
        soon().until(() -> second.service().pid().isEmpty());
        assertThat(second.service().log()).content().doesNotContain("Rolling back");
        assertThat(owner.run("SELECT count(*) FROM t").value()).isEqualTo("20");
        assertThat(sql("SELECT 1").problem(404, "08003").path("detail").asString())
                .isEqualTo("the session's coordinator is gone");
    }
}
