package io.howdah.e2e.api;

import static io.howdah.e2e.api.Http.JSON;
import static io.howdah.e2e.api.Http.SQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ApiClient;
import io.howdah.e2e.harness.TestCluster;
import java.io.ByteArrayInputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tokens, and requests that are wrong in themselves. */
class RefusalsIT {
    private static TestCluster cluster;
    private static Http admin;

    @BeforeAll
    static void connect() throws Exception {
        cluster = TestCluster.shared();
        admin = new Http(cluster.admin());
    }

    @Test
    void aCallNeedsATokenInFull() {
        String token = admin.api().token();
        for (String wrong : new String[] {"wrong", token.substring(1), token + "x"}) {
            Http.Reply reply = new Http(new ApiClient(admin.api().url(), wrong)).sql("SELECT 1");
            reply.problem(401, "28000");
            assertThat(reply.header("WWW-Authenticate")).isEqualTo("Bearer");
        }
        Http.send(withoutToken("/v1/workers")).problem(401, "28000");
        Http.send(withoutToken("/actuator")).problem(401, "28000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/actuator/health/liveness", "/actuator/health/readiness", "/swagger-ui/index.html"})
    void probesAndSwaggerUiNeedNone(String path) {
        assertThat(Http.send(withoutToken(path)).response().statusCode()).isEqualTo(200);
    }

    @Test
    void anEncodedSlashIsPartOfANameAndLeadsToNoOtherCall() {
        Http user = new Http(cluster.withQueryToken());

        assertThat(Http.send(user.api().request("/v1/tables/%22a%2F%2Fb%5C%3B%252F%22"))
                        .problem(404, "42P01")
                        .get("detail")
                        .asString())
                .contains("a//b\\;%2F");
        for (String path :
                new String[] {"/v1%2Ftokens", "/v1/sessions/..%2Ftokens", "/v1/tokens%3B", "/console/..%2Fv1%2Ftokens"
                }) {
            assertThat(Http.send(user.api().request(path)).response().statusCode())
                    .as(path)
                    .isBetween(400, 404);
        }
    }

    @Test
    void theQueryTokenRunsSqlButCannotChangeTheCluster() {
        Http user = new Http(cluster.withQueryToken());
        var worker = cluster.spec().workers().getFirst();
        String known = "{\"name\": \"%s\", \"address\": \"%s\"}".formatted(worker.name(), worker.address());

        assertThat(user.sql("SELECT 1").json().get("rowCount").asInt()).isOne();
        user.post("/v1/workers", known).problem(403, "42501");
        assertThat(admin.post("/v1/workers", known).json().get("state").asString())
                .isEqualTo("active");
        assertThat(user.api().get("/v1/workers").get("items").findValuesAsString("name"))
                .isEqualTo(cluster.workers());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/query             | {"sql":                                 | 400 | 08P01 | not valid JSON
            /v1/query             | ''                                      | 400 | 08P01 | no body
            /v1/query             | []                                      | 400 | 08P01 | one JSON object
            /v1/query             | {}                                      | 400 | 08P01 | "sql" is required
            /v1/query             | {"sql": "", "param": []}                | 400 | 08P01 | unknown field "param"
            /v1/query             | {"sql": "", "params": 1}                | 400 | 08P01 | "params"
            /v1/query             | {"sql": "", "values": "xml"}            | 400 | 08P01 | "values"
            /v1/query             | {"sql": "", "timeoutMs": -1}            | 400 | 22023 | timeoutMs
            /v1/query             | {"sql": "", "params": ["\\ud800"]}      | 400 | 22021 | surrogate
            /v1/query             | {"sql": "", "session": "gone"}          | 404 | 08003 | no such session
            /v1/query?sesion=1    | {"sql": ""}                             | 400 | 08P01 | unknown parameter "sesion"
            /v1/query?values=xml  | {"sql": ""}                             | 400 | 22023 | "values"
            /v1/batch             | {"statements": [null]}                  | 400 | 08P01 | "sql" is required
            /v1/batch             | {"statements": [{"sql": "", "x": 1}]}   | 400 | 08P01 | "statements.0.x"
            /v1/workers           | {"name": "w", "address": "nowhere"}     | 400 | 22023 | host:port
            /v1/queries           | {}                                      | 405 | 08P01 | POST
            /v1/tables/t/rows     | {}                                      | 415 | 08P01 | application/json
            /v1/nothing           | {}                                      | 404 | 42704 | nothing at this path
            /v1//query            | {}                                      | 400 | 08P01 | URL
            """)
    void aWrongRequestGetsAProblem(String path, String body, int status, String sqlState, String detail) {
        assertThat(admin.post(path, body)
                        .problem(status, sqlState)
                        .get("detail")
                        .asString())
                .contains(detail);
    }

    @Test
    void aMediaTypeThatIsNotServedGetsAProblemThatListsThoseThatAre() {
        assertThat(admin.sql("SELECT 1", "text/html")
                        .problem(406, "08P01")
                        .get("hint")
                        .asString())
                .contains("text/csv");
        Http.Reply form = Http.send(admin.request("/v1/query", "application/x-www-form-urlencoded", "SELECT 1"));
        assertThat(form.problem(415, "08P01").get("hint").asString()).contains(SQL);
    }

    @Test
    void aBodyPastTheLimitIsRefusedWithoutBeingRead() throws Exception {
        try (Socket socket = admin.open("/v1/query", JSON, 1L << 40, "{")) {
            assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 413");
        }
        var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[20 << 20]));
        Http.send(admin.request("/v1/query", SQL, "").POST(chunked)).problem(413, "54000");
    }

    private static HttpRequest.Builder withoutToken(String path) {
        return HttpRequest.newBuilder(admin.api().url().resolve(path));
    }
}
