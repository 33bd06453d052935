package io.howdah.e2e.wire;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.TestCluster;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.util.PSQLWarning;

/** A connection to the cluster and one to plain PostgreSQL, each with a schema of its own. */
final class Twins implements AutoCloseable {
    private final HowdahSession owner = TestCluster.shared().sessionInNewSchema();
    private final OracleDatabase oracle = OracleDatabase.create();
    final Connection ours = toHowdah();
    final Connection theirs = toPostgres();

    interface Work {
        Object on(Connection connection) throws Exception;
    }

    Twins() throws Exception {}

    Connection toHowdah() throws Exception {
        return toHowdah("");
    }

    Connection toHowdah(String parameters) throws Exception {
        TestCluster cluster = TestCluster.shared();
        return DriverManager.getConnection(
                cluster.jdbcUrl() + "?currentSchema=" + owner.schema() + parameters,
                "admin",
                cluster.spec().secrets().adminToken());
    }

    Connection toPostgres() throws SQLException {
        return toPostgres("");
    }

    Connection toPostgres(String parameters) throws SQLException {
        return DriverManager.getConnection(
                oracle.server().url(oracle.name()) + parameters, OracleDatabase.USER, OracleDatabase.PASSWORD);
    }

    /** Runs a script on both. Only the cluster gets its DISTRIBUTED clauses. */
    void run(String script) throws SQLException {
        execute(ours, script);
        execute(theirs, script.replaceAll("DISTRIBUTED (BY \\(\\w+\\)|RANDOMLY|REPLICATED)", ""));
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static List<String> column(Connection connection, String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }

    /** The work's result or its error with every field that a user sees, and then any notices. */
    static String outcome(Connection connection, Work work) throws Exception {
        StringBuilder seen = new StringBuilder();
        try {
            seen.append(work.on(connection));
        } catch (SQLException e) {
            seen.append(e.getSQLState()).append(' ').append(e.getMessage());
        }
        for (SQLWarning each = connection.getWarnings(); each != null; each = each.getNextWarning()) {
            seen.append('\n').append(((PSQLWarning) each).getServerErrorMessage());
        }
        connection.clearWarnings();
        return seen.toString();
    }

    @Override
    public void close() throws SQLException {
        try (owner;
                oracle;
                ours;
                theirs) {
            // Closes them.
        }
    }
}
