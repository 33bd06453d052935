package io.howdah.e2e.harness;

import io.howdah.cli.client.ResultField;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.io.InputStream;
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
import org.postgresql.PGConnection;
import org.postgresql.jdbc.PgResultSet;
import tools.jackson.databind.node.MissingNode;

/** A connection by PostgreSQL's protocol, to one server or to a coordinator. Statements go as they are written, and values come as text. */
public final class PostgresSession implements Session {
    private final Connection connection;
    private final Map<Integer, String> typeNames = new HashMap<>();

    public PostgresSession(ServerSpec server, String database, String user, String password) {
        this(server.url(database), user, password);
    }

    PostgresSession(String url, String user, String password) {
        try {
            connection = DriverManager.getConnection(url + "?preferQueryMode=simple&socketTimeout=300", user, password);
        } catch (SQLException e) {
            throw new AssertionError("could not connect to " + url, e);
        }
    }

    public Connection jdbc() {
        return connection;
    }

    public int backendPid() throws SQLException {
        return connection.unwrap(PGConnection.class).getBackendPID();
    }

    /** Of several statements, the last one gives the answer. */
    @Override
    public Answer attempt(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            Answer last = count(0);
            for (boolean hasRows = statement.execute(sql);
                    hasRows || statement.getLargeUpdateCount() != -1;
                    hasRows = statement.getMoreResults()) {
                last = hasRows ? rows(statement.getResultSet()) : count(statement.getLargeUpdateCount());
            }
            return last;
        } catch (SQLException e) {
            return new Answer.Failed(
                    e.getSQLState(), e.getMessage().lines().findFirst().orElse(""), MissingNode.getInstance());
        }
    }

    public long copyIn(String copy, InputStream data) throws SQLException, IOException {
        return connection.unwrap(PGConnection.class).getCopyAPI().copyIn(copy, data);
    }

    @Override
    public void close() {
        try {
            // Unlike close, this does not wait for a statement that is blocked.
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static Answer count(long count) {
        return new Answer.Rows(List.of(), List.of(), count, MissingNode.getInstance());
    }

    private Answer rows(ResultSet result) throws SQLException {
        List<ResultField> columns = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            int type = result.unwrap(PgResultSet.class).getColumnOID(i);
            columns.add(new ResultField(result.getMetaData().getColumnLabel(i), typeName(type)));
        }
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= columns.size(); i++) {
                row.add(result.getString(i));
            }
            rows.add(row);
        }
        return new Answer.Rows(columns, rows, rows.size(), MissingNode.getInstance());
    }

    /** The driver's own names are not the catalog's: it says "serial", and qualifies some. */
    private String typeName(int oid) throws SQLException {
        if (!typeNames.containsKey(oid)) {
            try (PreparedStatement query =
                    connection.prepareStatement("SELECT typname FROM pg_catalog.pg_type WHERE oid = ?")) {
                query.setInt(1, oid);
                ResultSet found = query.executeQuery();
                found.next();
                typeNames.put(oid, found.getString(1));
            }
        }
        return typeNames.get(oid);
    }
}
