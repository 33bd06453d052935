package io.howdah.cli.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.commons.io.IOUtils;
import org.postgresql.PGConnection;

/** The database and the two roles that Howdah needs on each server. */
public final class HowdahDatabase {
    public static final String NAME = "howdah";
    public static final String USER_ROLE = "howdah_user";
    public static final String SYSTEM_ROLE = "howdah_system";

    private HowdahDatabase() {}

    /** Creates what is missing, so that it also finishes a set-up that was interrupted, or that an earlier release made. */
    public static void prepare(ServerSpec server, String userPassword, String systemPassword) throws IOException {
        String script = IOUtils.toString(HowdahDatabase.class.getResource("prepare-server.sql"), UTF_8);
        try {
            boolean hasRoles;
            try (Connection connection = server.connectAsSuperuser("postgres");
                    Statement statement = connection.createStatement()) {
                hasRoles = finds(statement, "SELECT FROM pg_roles WHERE rolname = 'howdah_system'");
                if (!hasRoles && !finds(statement, "SELECT FROM pg_database WHERE datname = 'howdah'")) {
                    statement.execute("CREATE DATABASE howdah");
                }
            }
            try (Connection connection = server.connectAsSuperuser(NAME);
                    Statement statement = connection.createStatement()) {
                if (hasRoles) {
                    // A standby gets what is missing from its primary.
                    if (finds(statement, "SELECT WHERE NOT pg_is_in_recovery()")) {
                        statement.execute(script);
                    }
                    return;
                }
                connection.setAutoCommit(false);
                statement.execute(script);
                // The driver sends only a hash, so no password can reach the server's log.
                PGConnection driver = connection.unwrap(PGConnection.class);
                driver.alterUserPassword(USER_ROLE, userPassword.toCharArray(), null);
                driver.alterUserPassword(SYSTEM_ROLE, systemPassword.toCharArray(), null);
                connection.commit();
            }
        } catch (SQLException e) {
            throw new Failure("could not prepare the " + server.name() + ": " + e.getMessage());
        }
    }

    private static boolean finds(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            return rows.next();
        }
    }
}
