package io.howdah.cli.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.SqlSession;
import io.howdah.cli.os.Failure;
import io.howdah.cli.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Howdah, driven through its REST API, with a session for each client. */
public record RestContender(ApiClient api, String schema) implements Contender {
    private static final JsonMapper JSON = JsonMapper.shared();

    @Override
    public String name() {
        return "Howdah";
    }

    @Override
    public boolean distributes() {
        return true;
    }

    @Override
    public Client connect() throws IOException {
        SqlSession session = SqlSession.open(api);
        session.run("SET search_path = " + schema);
        return new RestClient(
                session,
                api.url().resolve("/v1/query").toURL(),
                api.url().resolve("/v1/batch").toURL());
    }

    @Override
    public void close() {
        try (SqlSession session = SqlSession.open(api)) {
            session.run("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
        }
    }

    private record RestClient(SqlSession session, URL query, URL batch) implements Client {
        @Override
        public List<List<@Nullable String>> run(String sql) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            session.run(sql, List.of(), rows::add);
            return rows;
        }

        @Override
        public long run(List<String> statements, long... arguments) throws IOException {
            if (statements.size() == 1) {
                return post(query, Map.of("sql", statements.getFirst(), "params", arguments, "session", session.id()))
                        .path("rowCount")
                        .asLong();
            }
            List<?> each = IntStream.range(0, arguments.length)
                    .mapToObj(i -> Map.of("sql", statements.get(i), "params", List.of(arguments[i])))
                    .toList();
            return post(batch, Map.of("statements", each, "session", session.id()))
                    .path("results")
                    .path(arguments.length - 1)
                    .path("rowCount")
                    .asLong();
        }

        /** The client shares the machine, and this blocking one takes a fraction of the CPU that HttpClient does. */
        private JsonNode post(URL url, Object body) throws IOException {
            HttpURLConnection call = (HttpURLConnection) url.openConnection();
            call.setRequestProperty("Authorization", "Bearer " + session.api().token());
            call.setRequestProperty("Content-Type", "application/json");
            call.setRequestProperty("Accept", "application/json");
            call.setDoOutput(true);
            try (OutputStream out = call.getOutputStream()) {
                JSON.writeValue(out, body);
            }
            boolean succeeded = call.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream in = succeeded ? call.getInputStream() : call.getErrorStream()) {
                JsonNode reply = JSON.readTree(in.readAllBytes());
                if (!succeeded || reply.has("error")) {
                    throw new Failure("a statement failed: " + reply);
                }
                return reply;
            }
        }

        @Override
        public long export(String sql) {
            // The header is a line too.
            long[] lines = {-1};
            session.runAsCsv(sql, (bytes, length) -> {
                for (int i = 0; i < length; i++) {
                    lines[0] += bytes[i] == '\n' ? 1 : 0;
                }
            });
            return lines[0];
        }

        @Override
        public long load(String table, Path file) throws IOException {
            Map<String, String> options =
                    Map.of("session", session.id(), "header", "false", "delimiter", TpchTable.DELIMITER);
            return session.api().load(table, "text/csv", options, BodyPublishers.ofFile(file));
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
