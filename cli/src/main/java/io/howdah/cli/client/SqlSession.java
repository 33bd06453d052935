package io.howdah.cli.client;

import static io.howdah.cli.client.ApiClient.JSON;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** A session on a coordinator. Closing it rolls back its open transaction. */
public record SqlSession(ApiClient api, String id) implements AutoCloseable {
    public record Summary(long rowCount, String commandTag, JsonNode notices, JsonNode stats) {}

    public static SqlSession open(ApiClient api) {
        return new SqlSession(
                api, api.post("/v1/sessions", Map.of()).required("id").asString());
    }

    /** Runs a statement, and drops any rows. */
    public Summary run(String sql) {
        return run(sql, List.of(), values -> {});
    }

    public Summary run(String sql, List<?> parameters, RowSink sink) {
        try (InputStream body = api.send(query(sql, parameters)).body();
                JsonParser json = JSON.createParser(body)) {
            return read(json, sink);
        } catch (IOException | JacksonException e) {
            throw api.broken(e);
        }
    }

    /** Hands on the result in pieces: a buffer, and how much of it is filled. */
    public void runAsCsv(String sql, ObjIntConsumer<byte[]> out) {
        try (InputStream body =
                api.send(query(sql, List.of()).setHeader("Accept", "text/csv")).body()) {
            byte[] buffer = new byte[1 << 16];
            for (int length = body.read(buffer); length >= 0; length = body.read(buffer)) {
                out.accept(buffer, length);
            }
        } catch (IOException e) {
            throw api.broken(e);
        }
    }

    /** Cancels the running statement, if there is one. Its own id comes only with its first row, so it is looked up. */
    public void cancel() {
        for (JsonNode query : api.get("/v1/queries").path("items")) {
            if (id.equals(query.path("session").asString(""))) {
                deleteUnlessGone("/v1/queries/" + query.required("id").asString());
            }
        }
    }

    @Override
    public void close() {
        deleteUnlessGone("/v1/sessions/" + id);
    }

    private void deleteUnlessGone(String path) {
        try {
            api.delete(path);
        } catch (ApiError e) {
            if (e.status() != 404) {
                throw e;
            }
        }
    }

    private HttpRequest.Builder query(String sql, List<?> parameters) {
        return api.request(
                "POST", "/v1/query", Map.of("sql", sql, "params", parameters, "session", id, "values", "text"));
    }

    private static Summary read(JsonParser json, RowSink sink) throws IOException {
        Long rowCount = null;
        String commandTag = "";
        JsonNode notices = JSON.missingNode();
        JsonNode error = null;
        JsonNode stats = JSON.missingNode();
        json.nextToken();
        for (String member = json.nextName(); member != null; member = json.nextName()) {
            json.nextToken();
            switch (member) {
                case "columns" -> sink.columns(List.of(json.readValueAs(ResultField[].class)));
                case "rows" -> readRows(json, sink);
                case "rowCount" -> rowCount = json.getLongValue();
                case "commandTag" -> commandTag = json.getString();
                case "notices" -> notices = json.readValueAsTree();
                case "stats" -> stats = json.readValueAsTree();
                case "error" -> error = json.readValueAsTree();
                default -> json.skipChildren();
            }
        }
        // Closing a body before its end closes the connection, which another call may have taken from the pool by then.
        json.nextToken();
        if (error != null) {
            throw new ApiError(200, error);
        }
        if (rowCount == null) {
            throw new IOException("the reply ended without a row count");
        }
        return new Summary(rowCount, commandTag, notices, stats);
    }

    private static void readRows(JsonParser json, RowSink sink) {
        while (json.nextToken() == JsonToken.START_ARRAY) {
            List<@Nullable String> values = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                values.add(json.getValueAsString());
            }
            sink.row(values);
        }
    }
}
