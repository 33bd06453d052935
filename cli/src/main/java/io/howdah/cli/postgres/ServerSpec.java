package io.howdah.cli.postgres;

import io.howdah.cli.os.Ports;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/**
 * What one PostgreSQL server is to be, whatever runs it.
 *
 * @param directory holds its data and its log
 */
public record ServerSpec(String name, Path directory, int port, int maxConnections, String superuserPassword) {
    public static final String SUPERUSER = "postgres";

    /** The same on every server, because a worker with another encoding or collation cannot join. */
    public List<String> initdbOptions() {
        return List.of(
                "--encoding=UTF8",
                "--locale=C",
                "--locale-provider=builtin",
                "--builtin-locale=C.UTF-8",
                "--auth=scram-sha-256",
                "--set=timezone=UTC",
                "--set=log_timezone=UTC",
                "--set=max_connections=" + maxConnections,
                "--set=max_prepared_transactions=300",
                "--set=max_locks_per_transaction=256");
    }

    public String url(String database) {
        return "jdbc:postgresql://" + Ports.HOST + ":" + port + "/" + database;
    }

    public Connection connectAsSuperuser(String database) throws SQLException {
        return DriverManager.getConnection(url(database), SUPERUSER, superuserPassword);
    }

    public boolean answers() {
        try (Connection connection =
                DriverManager.getConnection(url("postgres") + "?loginTimeout=10", SUPERUSER, superuserPassword)) {
            return !connection.isClosed();
        } catch (SQLException notYet) {
            return false;
        }
    }
}
