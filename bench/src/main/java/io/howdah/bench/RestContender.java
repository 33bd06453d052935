package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.SqlSession;
import io.howdah.cli.tpch.TpchTable;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Howdah, driven through its REST API, with a session for each client. */
public record RestContender(ApiClient api, String schema) implements Contender {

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
        return new RestClient(session, new HttpConnection(api));
    }

    @Override
    public void close() {
        try (SqlSession session = SqlSession.open(api)) {
            session.run("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
        }
    }

    private record RestClient(SqlSession session, HttpConnection connection) implements Client {
        @Override
        public List<List<@Nullable String>> run(String sql) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            session.run(sql, List.of(), rows::add);
            return rows;
        }

        @Override
        public long run(List<String> statements, long... arguments) throws IOException {
            if (statements.size() == 1) {
                return connection
                        .post(
                                "/v1/query",
                                Map.of("sql", statements.getFirst(), "params", arguments, "session", session.id()))
                        .path("rowCount")
                        .asLong();
            }
            List<?> each = IntStream.range(0, arguments.length)
                    .mapToObj(i -> Map.of("sql", statements.get(i), "params", List.of(arguments[i])))
                    .toList();
            return connection
                    .post("/v1/batch", Map.of("statements", each, "session", session.id()))
                    .path("results")
                    .path(arguments.length - 1)
                    .path("rowCount")
                    .asLong();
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
            connection.close();
            session.close();
        }
    }
}
