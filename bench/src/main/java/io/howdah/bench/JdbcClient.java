package io.howdah.bench;

import io.howdah.cli.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.output.NullOutputStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** A connection that is driven the fastest way that JDBC has: prepared statements and COPY. */
final class JdbcClient implements Contender.Client {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    JdbcClient(Connection connection) {
        this.connection = connection;
    }

    Connection connection() {
        return connection;
    }

    @Override
    public List<List<@Nullable String>> run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
        }
    }

    /** The rows of a prepared query, as text. */
    List<List<@Nullable String>> query(String sql, Object... arguments) throws SQLException {
        return rows(bound(sql, arguments).executeQuery());
    }

    @Override
    public long count(String sql, Object... arguments) throws SQLException {
        PreparedStatement statement = bound(sql, arguments);
        return statement.execute() ? rows(statement.getResultSet()).size() : statement.getUpdateCount();
    }

    @Override
    public long batch(String sql, List<List<Object>> arguments) throws SQLException {
        for (List<Object> each : arguments) {
            bound(sql, each.toArray()).addBatch();
        }
        return IntStream.of(bound(sql).executeBatch()).sum();
    }

    private PreparedStatement bound(String sql, Object... arguments) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql.replaceAll("\\$\\d+", "?"));
            prepared.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    private static List<List<@Nullable String>> rows(ResultSet result) throws SQLException {
        List<List<@Nullable String>> rows = new ArrayList<>();
        int columns = result.getMetaData().getColumnCount();
        while (result.next()) {
            List<@Nullable String> values = new ArrayList<>();
            for (int column = 1; column <= columns; column++) {
                values.add(result.getString(column));
            }
            rows.add(values);
        }
        return rows;
    }

    @Override
    public long export(String query) throws IOException, SQLException {
        return copy().copyOut("COPY (" + query + ") TO STDOUT (FORMAT csv)", NullOutputStream.INSTANCE);
    }

    @Override
    public long load(String table, Path file) throws IOException, SQLException {
        try (InputStream rows = Files.newInputStream(file)) {
            return copy().copyIn(
                            "COPY " + table + " FROM STDIN (FORMAT csv, DELIMITER '" + TpchTable.DELIMITER + "')",
                            rows);
        }
    }

    private CopyManager copy() throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
