package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.Background.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.cluster.Service;
import io.howdah.cli.os.Ports;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Probes, metrics and logs, of a coordinator and a worker that have management ports and log every statement. */
class MonitoringIT {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final int COORDINATOR = Ports.pick();
    private static final int WORKER = Ports.pick();
    private static final String LIVENESS = "/actuator/health/liveness";
    private static final String READINESS = "/actuator/health/readiness";
    private static final String METRICS = "/actuator/prometheus";

    private static TestCluster cluster;
    private static TestCluster.Coordinator coordinator;
    private static Service worker;
    private static Accounts accounts;

    @BeforeAll
    static void start() throws Exception {
        cluster = TestCluster.killable();
        worker = monitored(cluster.service("worker-1"), WORKER);
        worker.start();
        coordinator = cluster.startCoordinator(service -> monitored(service, COORDINATOR));
        accounts = new Accounts(cluster);
    }

    private static Service monitored(Service service, int port) {
        return service.with(
                Map.of(
                        "management.server.port", Integer.toString(port),
                        "logging.structured.format.console", "ecs",
                        "howdah.slow-query", "0"),
                () -> Ports.accepts(port) && get(port, READINESS).statusCode() == 200);
    }

    @AfterAll
    static void stop() throws Exception {
        coordinator.close();
        cluster.restart();
        accounts.firstAnswer(Accounts.SUM);
        accounts.close();
    }

    @Test
    void aManagementPortServesProbesAndMetricsAndNothingElse() {
        for (int port : List.of(COORDINATOR, WORKER)) {
            assertThat(get(port, LIVENESS).body()).isEqualTo("{\"status\":\"UP\"}");
            assertThat(get(port, READINESS).body()).isEqualTo("{\"status\":\"UP\"}");
            assertThat(metric(port, "howdah_pool_limit{pool=\"user\"}")).isPositive();
            for (String path : List.of("/", "/actuator", "/actuator/health", "/v1/workers", "/swagger-ui.html")) {
                assertThat(get(port, path).statusCode()).as(path).isEqualTo(404);
            }
        }
    }

    @Test
    void withoutOneMetricsNeedAToken() throws IOException {
        assertThat(get(cluster.spec().port(), METRICS).statusCode()).isEqualTo(401);
        ApiClient api = cluster.withQueryToken();
        try (var body =
                api.send(api.request(METRICS).setHeader("Accept", "text/plain")).body()) {
            assertThat(new String(body.readAllBytes(), UTF_8))
                    .contains("howdah_statements_total", "howdah_transactions_in_doubt")
                    .doesNotContain("http_server_requests");
        }
    }

    @Test
    void aWorkerIsReadyWhileItsPostgresAnswers() throws Exception {
        cluster.postgres("worker-1").stop();
        try {
            assertThat(get(WORKER, READINESS).statusCode()).isEqualTo(503);
            assertThat(get(WORKER, LIVENESS).statusCode()).isEqualTo(200);
        } finally {
            cluster.postgres("worker-1").start();
        }
        eventually().until(worker::isReady);
        accounts.firstAnswer(Accounts.SUM);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            catalog     | ok    | SELECT 1
            routed      | ok    | SELECT * FROM accounts WHERE id = 1
            routed      | error | UPDATE accounts SET balance = NULL WHERE id = 1
            pushed_down | ok    | SELECT * FROM accounts
            moved       | ok    | SELECT * FROM accounts a JOIN accounts b ON a.balance = b.id
            gathered    | ok    | SELECT id, rank() OVER (ORDER BY balance) FROM accounts
            other       | error | SELEC 1
            """)
    void statementsAreCountedByKindAndOutcome(String kind, String outcome, String sql) {
        try (HowdahSession session = session()) {
            assertGrows(
                    () -> session.attempt(sql),
                    1,
                    "howdah_statements_total{kind=\"%s\",outcome=\"%s\"}".formatted(kind, outcome),
                    "howdah_statement_duration_seconds_bucket{kind=\"%s\",le=\"+Inf\"}".formatted(kind));
        }
    }

    @Test
    void rowsCommitsAndTheGateAreCounted() {
        try (HowdahSession session = session()) {
            Runnable read = () -> session.run("SELECT * FROM accounts");
            double sent = metric(WORKER, "howdah_rows_sent_total{to=\"coordinator\"}");
            assertGrows(read, Accounts.COUNT, "howdah_rows_moved_total{path=\"to_coordinator\"}");
            assertThat(metric(WORKER, "howdah_rows_sent_total{to=\"coordinator\"}"))
                    .isGreaterThan(sent);
            assertGrows(
                    read,
                    1,
                    "howdah_gate_wait_seconds_count{role=\"reader\"}",
                    "howdah_gate_hold_seconds_count{role=\"reader\"}");
            assertGrows(
                    () -> session.run(accounts.transfer()),
                    1,
                    "howdah_gate_wait_seconds_count{role=\"committer\"}",
                    "howdah_gate_hold_seconds_count{role=\"committer\"}",
                    "howdah_commit_duration_seconds_count{phases=\"2\"}");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dashboard.json", "alerts.yaml"})
    void theChartAsksOnlyForSeriesThatExist(String file) throws IOException {
        String text = Files.readString(Servers.CHECKOUT.resolve("helm/howdah/files/" + file))
                .replace("\\\"", "\"");
        List<String> served = Stream.of(COORDINATOR, WORKER)
                .flatMap(port -> get(port, METRICS).body().lines())
                .toList();
        // Prometheus itself adds `up`, and the labels that say whose a series is.
        Pattern selector = Pattern.compile("\\b(?!up\\{)(?:(\\w+)\\{(.*?)}|(howdah_\\w+))");
        Pattern label = Pattern.compile("\\b(?!namespace|job)(\\w+)!?=(\".*?\")");

        assertThat(selector.matcher(text).results()).hasSizeGreaterThan(5).allSatisfy(found -> {
            String name = found.group(1) == null ? found.group(3) : found.group(1);
            List<String> labels = label.matcher(found.group())
                    .results()
                    .map(each -> each.group(1) + "=" + each.group(2))
                    .toList();
            assertThat(served.stream()
                            .anyMatch(line -> line.matches(name + "[{ ].*")
                                    && labels.stream().allMatch(line::contains)))
                    .as(found.group())
                    .isTrue();
        });
    }

    @Test
    void aDeadlockIsCounted() {
        assertGrows(
                () -> DeadlockIT.assertOneVictim(
                        List.of(session(), session()),
                        List.of(accounts.add("worker-1", 0), accounts.add("worker-2", 0))),
                1,
                "howdah_deadlocks_total",
                "howdah_statements_total{kind=\"routed\",outcome=\"deadlock\"}");
    }

    @Test
    void logsShareTheQueryIdAndHoldNoSecret() throws IOException {
        String sessionId;
        String queryId;
        try (HowdahSession session = session()) {
            sessionId = session.client().id();
            session.attempt("SELECT ('hush' || balance)::int FROM accounts /* hush */");
            session.attempt("CREATE USER MAPPING FOR PUBLIC SERVER nowhere OPTIONS (user 'u', password 'hush')");
            ApiClient api = coordinator.admin();
            String sql = "SELECT balance || $1 || 'hush' FROM accounts";
            var reply = api.send(api.request(
                    "POST", "/v1/query", Map.of("sql", sql, "params", List.of("hush"), "session", sessionId)));
            reply.body().readAllBytes();
            queryId = reply.headers().firstValue("Howdah-Query-Id").orElseThrow();
        }
        assertThat(entries(coordinator.service(), queryId)).singleElement().satisfies(entry -> {
            assertThat(entry.path("kind").asString()).isEqualTo("pushed_down");
            assertThat(entry.path("message").asString()).endsWith("SELECT balance || $1 || ? FROM accounts");
        });
        assertThat(entries(worker, queryId))
                .anyMatch(entry -> entry.path("message").asString().contains("accounts"));
        ClusterSpec.Secrets secrets = cluster.spec().secrets();
        for (Service service : List.of(coordinator.service(), worker)) {
            assertThat(Files.readString(service.log()))
                    .doesNotContain("hush", sessionId, secrets.adminToken(), secrets.grpcSecret())
                    .doesNotContain(secrets.userPassword(), secrets.systemPassword());
        }
    }

    private static List<JsonNode> entries(Service service, String queryId) throws IOException {
        return Files.readAllLines(service.log()).stream()
                .filter(line -> line.contains("\"queryId\":\"" + queryId + "\""))
                .map(JsonMapper.shared()::readTree)
                .toList();
    }

    private static HowdahSession session() {
        return new HowdahSession(coordinator.admin()).inSchema(accounts.schema);
    }

    private static void assertGrows(Runnable work, int by, String... series) {
        List<Double> before =
                Stream.of(series).map(name -> metric(COORDINATOR, name)).toList();
        work.run();
        for (int i = 0; i < series.length; i++) {
            assertThat(metric(COORDINATOR, series[i])).as(series[i]).isEqualTo(before.get(i) + by);
        }
    }

    private static double metric(int port, String series) {
        return get(port, METRICS)
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("there is no " + series));
    }

    private static HttpResponse<String> get(int port, String path) {
        URI url = URI.create("http://" + Ports.HOST + ":" + port + path);
        return HTTP.sendAsync(HttpRequest.newBuilder(url).build(), BodyHandlers.ofString())
                .join();
    }
}
