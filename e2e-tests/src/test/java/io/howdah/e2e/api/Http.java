package io.howdah.e2e.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The API as it is on the wire, which the client library hides. */
record Http(ApiClient api) {
    static final String JSON = "application/json";
    static final String NDJSON = "application/x-ndjson";
    static final String CSV = "text/csv";
    static final String SQL = "application/sql";

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Reply(HttpResponse<String> response) {
        String body() {
            return response.body();
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        JsonNode json() {
            assertThat(response.statusCode()).as(body()).isBetween(200, 299);
            return parse(body());
        }

        /** Asserts that it is problem JSON with these, and returns it. */
        JsonNode problem(int status, String sqlState) {
            assertThat(response.statusCode()).as(body()).isEqualTo(status);
            assertThat(header("Content-Type")).startsWith("application/problem+json");
            JsonNode problem = parse(body());
            assertThat(problem.path("status").asInt()).isEqualTo(status);
            assertThat(problem.path("sqlState").asString()).as(body()).isEqualTo(sqlState);
            assertThat(problem.path("detail").asString()).isNotBlank();
            return problem;
        }
    }

    static JsonNode parse(String json) {
        return JsonMapper.shared().readTree(json);
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
    }

    static CompletableFuture<Reply> start(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), BodyHandlers.ofString()).thenApply(Reply::new);
    }

    static Reply send(HttpRequest.Builder request) {
        return start(request).join();
    }

    HttpRequest.Builder request(String path, String contentType, String body) {
        return api.request(path).header("Content-Type", contentType).POST(BodyPublishers.ofString(body));
    }

    Reply post(String path, String json) {
        return send(request(path, JSON, json));
    }

    Reply sql(String sql) {
        return sql(sql, JSON);
    }

    Reply sql(String sql, String accept) {
        return send(request("/v1/query", SQL, sql).setHeader("Accept", accept));
    }

    Reply delete(String path) {
        return send(api.request(path).DELETE());
    }

    /** Sends a request's start, which claims a body of this length, and leaves the connection to the caller. */
    Socket open(String path, String contentType, long length, String body) throws IOException {
        Socket socket =
                new Socket(InetAddress.getByName(api.url().getHost()), api.url().getPort());
        socket.getOutputStream().write((head(path, contentType, length) + body).getBytes(UTF_8));
        return socket;
    }

    String head(String path, String contentType, long length) {
        return "POST " + path + " HTTP/1.1\r\nHost: howdah\r\nAuthorization: Bearer " + api.token()
                + "\r\nContent-Type: " + contentType + "\r\nContent-Length: " + length + "\r\n\r\n";
    }

    /** The running query whose SQL has this text. */
    Optional<JsonNode> running(String text) {
        return api.get("/v1/queries")
                .path("items")
                .valueStream()
                .filter(query -> query.path("sql").asString().contains(text))
                .findFirst();
    }

    JsonNode awaitRunning(String text) {
        return soon().until(() -> running(text), Optional::isPresent).orElseThrow();
    }

    void awaitGone(String text) {
        soon().until(() -> running(text), Optional::isEmpty);
    }
}
