package io.howdah.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import javax.net.ssl.SSLHandshakeException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls one coordinator's REST API with one token. A problem reply is thrown as an {@link ApiError}. */
public record ApiClient(URI url, String token, HttpClient http) {
    /** One value may be as long as PostgreSQL allows. */
    static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    private static final HttpClient HTTP = newHttp().build();

    public ApiClient(URI url, String token) {
        this(url, token, HTTP);
    }

    /** A client that trusts only the authorities in this PEM file. */
    public ApiClient trusting(Path authorities) throws IOException {
        return new ApiClient(
                url,
                token,
                newHttp().sslContext(Authorities.context(authorities)).build());
    }

    private static HttpClient.Builder newHttp() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
    }

    public JsonNode get(String path) {
        return json(request(path).GET());
    }

    public JsonNode post(String path, Object body) {
        return json(request("POST", path, body));
    }

    public JsonNode put(String path, Object body) {
        return json(request("PUT", path, body));
    }

    public JsonNode delete(String path) {
        return json(request(path).DELETE());
    }

    /** Streams a body into a table, and returns the number of rows. {@code options} are the query parameters. */
    public long load(String table, String contentType, Map<String, String> options, BodyPublisher body) {
        String query = options.entrySet().stream()
                .map(option -> encode(option.getKey()) + "=" + encode(option.getValue()))
                .collect(Collectors.joining("&"));
        return json(request("/v1/tables/" + encode(table) + "/rows" + (query.isEmpty() ? "" : "?" + query))
                        .header("Content-Type", contentType)
                        .POST(body))
                .required("rowCount")
                .asLong();
    }

    public boolean isReady() {
        try {
            json(request("/actuator/health/readiness").timeout(Duration.ofSeconds(10)));
            return true;
        } catch (ApiError | Failure notYet) {
            return false;
        }
    }

    public HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url.toString().replaceFirst("/$", "") + path))
                .header("Authorization", "Bearer " + token)
                .header("Accept", "application/json");
    }

    public HttpRequest.Builder request(String method, String path, Object body) {
        return request(path)
                .header("Content-Type", "application/json")
                .method(method, BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)));
    }

    /** Returns a successful reply as soon as its headers arrive. The caller closes its body. */
    public HttpResponse<InputStream> send(HttpRequest.Builder request) {
        try {
            HttpResponse<InputStream> reply = http.send(request.build(), BodyHandlers.ofInputStream());
            if (reply.statusCode() >= 300) {
                throw new ApiError(reply.statusCode(), problem(reply));
            }
            return reply;
        } catch (SSLHandshakeException e) {
            throw new Failure(
                    "cannot trust " + url + ": " + e.getMessage(),
                    "Give its authority's certificate with --ca-file, and use a host name that its own certificate has.");
        } catch (ConnectException e) {
            throw new Failure(
                    "no coordinator answers at " + url, "See `howdah status`, or start one with `howdah up`.");
        } catch (IOException e) {
            throw broken(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw broken(e);
        }
    }

    @Override
    public String toString() {
        return url.toString();
    }

    Failure broken(Exception cause) {
        return new Failure(
                "the connection to " + url + " broke: " + cause.getMessage(),
                "A write that was under way may or may not have been committed.");
    }

    private JsonNode json(HttpRequest.Builder request) {
        try (InputStream body = send(request).body()) {
            return JSON.readTree(body);
        } catch (IOException | JacksonException e) {
            throw broken(e);
        }
    }

    private static JsonNode problem(HttpResponse<InputStream> reply) throws IOException {
        try (InputStream body = reply.body()) {
            return JSON.readTree(body);
        } catch (JacksonException fromSomeProxy) {
            return JSON.missingNode();
        }
    }

    /** Makes text fit for a path segment or a query parameter. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
