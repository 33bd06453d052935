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
import org.jspecify.annotations.Nullable;

/** Howdah, driven through its REST API, with a session for each client. */
record RestContender(ApiClient api, String schema) implements Contender {

    @Override
    public String name() {
        return "Howdah, REST";
    }

    @Override
    public Engine engine() {
        return Engine.HOWDAH;
    }

    @Override
    public Client connect() throws IOException {
        SqlSession session = SqlSession.open(api);
        session.run("SET search_path = " + schema);
        return new RestClient(session, new HttpConnection(api));
    }

    private record RestClient(SqlSession session, HttpConnection connection) implements Client {
        @Override
        public List<List<@Nullable String>> run(String sql) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            session.run(sql, List.of(), rows::add);
            return rows;
        }

        @Override
        public long count(String sql, Object... arguments) throws IOException {
            return connection
                    .post("/v1/query", Map.of("sql", sql, "params", arguments, "session", session.id()))
                    .path("rowCount")
                    .asLong();
        }

        @Override
        public long batch(String sql, List<List<Object>> arguments) throws IOException {
            List<?> statements = arguments.stream()
                    .map(each -> Map.of("sql", sql, "params", each))
                    .toList();
            return connection
                    .post("/v1/batch", Map.of("statements", statements, "session", session.id()))
                    .path("results")
                    .valueStream()
                    .mapToLong(result -> result.path("rowCount").asLong())
                    .sum();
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
