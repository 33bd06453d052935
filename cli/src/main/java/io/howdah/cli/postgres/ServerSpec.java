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
 * @param cores how many one query may keep busy
 */
public record ServerSpec(
        String name, Path directory, int port, int maxConnections, String superuserPassword, int cores) {
    public static final String SUPERUSER = "postgres";

    /** PostgreSQL's default: a backend and two parallel workers. */
    private static final int CORES_FOR_A_QUERY = 3;

    /** One that has the machine to itself. */
    public ServerSpec(String name, Path directory, int port, int maxConnections, String superuserPassword) {
        this(name, directory, port, maxConnections, superuserPassword, CORES_FOR_A_QUERY);
    }

    /** One of several that work on the same query at once. More processes than cores would only add their cost. */
    public ServerSpec oneOf(int servers) {
        int share = Runtime.getRuntime().availableProcessors() / servers;
        return new ServerSpec(
                name, directory, port, maxConnections, superuserPassword, Math.clamp(share, 1, CORES_FOR_A_QUERY));
    }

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
                "--set=max_parallel_workers_per_gather=" + (cores - 1),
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
