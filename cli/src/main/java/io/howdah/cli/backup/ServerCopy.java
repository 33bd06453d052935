package io.howdah.cli.backup;

import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Ports;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** One server's part of a backup. A temporary slot keeps its write-ahead log until this closes, or the command dies. */
final class ServerCopy {
    private static final String KEEP_LOG =
            "SELECT pg_create_physical_replication_slot('howdah_backup_' || pg_backend_pid(), true, true)";
    private static final String LOG_FILES = """
            SELECT name FROM pg_ls_waldir(), pg_replication_slots
            WHERE slot_name = 'howdah_backup_' || pg_backend_pid() AND (name LIKE '%.history' OR length(name) = 24
              AND name BETWEEN pg_walfile_name(restart_lsn) AND pg_walfile_name(pg_current_wal_flush_lsn()))
            """;

    private final ServerSpec server;
    private final Path copy;
    private final Connection connection;

    private ServerCopy(ServerSpec server, Path copy, Connection connection) {
        this.server = server;
        this.copy = copy;
        this.connection = connection;
    }

    static ServerCopy start(ServerSpec server, Path backup) {
        try {
            Path copy = backup.resolve(server.directory().getFileName());
            return new ServerCopy(server, copy, server.connectAsSuperuser("postgres"));
        } catch (SQLException e) {
            throw failure(server, e);
        }
    }

    void copyFiles(Path baseBackup) throws IOException, InterruptedException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(KEEP_LOG);
        } catch (SQLException e) {
            throw failure(server, e);
        }
        Commands.run(
                "copy the " + server.name(),
                List.of(
                        baseBackup.toString(),
                        "--pgdata=" + PrivateFiles.createDirectories(copy),
                        "--host=" + Ports.HOST,
                        "--port=" + server.port(),
                        "--username=" + ServerSpec.SUPERUSER,
                        "--no-password",
                        "--checkpoint=fast",
                        "--wal-method=none"),
                Map.of("PGPASSWORD", server.superuserPassword()));
    }

    /** The last segment is still growing, but recovery reads only what was flushed before this call. */
    void copyLog() throws IOException {
        Path log = server.directory().resolve("data").resolve("pg_wal");
        try (Statement statement = connection.createStatement();
                ResultSet files = statement.executeQuery(LOG_FILES)) {
            while (files.next()) {
                String name = files.getString(1);
                PrivateFiles.copy(log.resolve(name), copy.resolve("pg_wal").resolve(name));
            }
        } catch (SQLException e) {
            throw failure(server, e);
        }
    }

    void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(server, e);
        }
    }

    private static Failure failure(ServerSpec server, SQLException cause) {
        return new Failure("could not back up the " + server.name() + ": " + cause.getMessage());
    }
}
