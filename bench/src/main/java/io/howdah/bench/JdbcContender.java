package io.howdah.bench;

import io.howdah.cli.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.io.output.NullOutputStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** One PostgreSQL, or a Citus cluster, driven the fastest way that JDBC has: prepared statements and COPY. */
public record JdbcContender(String name, String url, Properties login, String schema, boolean distributes)
        implements Contender {
    @Override
    public Client connect() throws SQLException {
        Connection connection = DriverManager.getConnection(url, login);
        JdbcClient client =
                new JdbcClient(connection, connection.unwrap(PGConnection.class).getCopyAPI(), new HashMap<>());
        client.run("SET search_path = " + schema + ", public");
        if (distributes) {
            client.run("SET citus.enable_repartition_joins = on");
        }
        return client;
    }

    @Override
    public void close() throws IOException, SQLException {
        try (Client client = connect()) {
            client.run("DROP SCHEMA IF EXISTS " + schema + " CASCADE");
        }
    }

    private record JdbcClient(Connection connection, CopyManager copy, Map<String, PreparedStatement> prepared)
            implements Client {
        @Override
        public List<List<@Nullable String>> run(String sql) throws SQLException {
            List<List<@Nullable String>> rows = new ArrayList<>();
            try (Statement statement = connection.createStatement()) {
                ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
                while (result != null && result.next()) {
                    rows.add(values(result));
                }
            }
            return rows;
        }

        private static List<@Nullable String> values(ResultSet result) throws SQLException {
            List<@Nullable String> values = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                values.add(result.getString(column));
            }
            return values;
        }

        @Override
        public long run(List<String> statements, long... arguments) throws SQLException {
            connection.setAutoCommit(statements.size() == 1);
            long count = 0;
            for (int i = 0; i < arguments.length; i++) {
                PreparedStatement statement = prepared.get(statements.get(i));
                if (statement == null) {
                    statement = connection.prepareStatement(statements.get(i).replace("$1", "?"));
                    prepared.put(statements.get(i), statement);
                }
                statement.setLong(1, arguments[i]);
                count = statement.execute() ? count(statement.getResultSet()) : statement.getUpdateCount();
            }
            // This commits.
            connection.setAutoCommit(true);
            return count;
        }

        private static long count(ResultSet result) throws SQLException {
            long rows = 0;
            while (result.next()) {
                rows += values(result).isEmpty() ? 0 : 1;
            }
            return rows;
        }

        @Override
        public long export(String query) throws IOException, SQLException {
            return copy.copyOut("COPY (" + query + ") TO STDOUT (FORMAT csv)", NullOutputStream.INSTANCE);
        }

        @Override
        public long load(String table, Path file) throws IOException, SQLException {
            try (InputStream rows = Files.newInputStream(file)) {
                return copy.copyIn(
                        "COPY " + table + " FROM STDIN (FORMAT csv, DELIMITER '" + TpchTable.DELIMITER + "')", rows);
            }
        }

        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }
}
