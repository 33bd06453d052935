package io.howdah.cli.backup;

import static java.nio.file.StandardOpenOption.APPEND;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Parallel;
import io.howdah.cli.os.Ports;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.ServerAccount;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Makes a stopped local cluster from a backup. It works in a draft directory, so the cluster is whole or absent. */
public final class Restore {
    private static final String DRAFT = "restoring";

    private final Path backup;
    private final PostgresBinaries binaries;
    private final Manifest manifest;
    private final ClusterSpec spec;

    public Restore(Path backup, PostgresBinaries binaries) throws IOException {
        this.backup = backup;
        this.binaries = binaries;
        this.manifest = Manifest.read(backup);
        // The original may be running, with the same tokens. It must not get the commands that are meant for the copy.
        ClusterSpec original = manifest.cluster();
        int port = Ports.isFree(original.port()) ? original.port() : Ports.pick();
        this.spec = new ClusterSpec(port, Ports.pick(), Ports.pick(), List.of(), original.secrets())
                .withWorkers(original.workers().size());
    }

    public void into(ClusterHome home) throws IOException, InterruptedException {
        // A draft is deleted, so the backup must not pass for one.
        if (backup.toRealPath().startsWith(home.directory())
                || !Set.of("lock", DRAFT).containsAll(names(home.directory()))) {
            throw new Failure(
                    home.directory() + " is not empty", "Set HOWDAH_HOME to a new directory, or move this one away.");
        }
        Path draft = home.directory().resolve(DRAFT);
        discard(draft);
        try {
            Parallel.each(spec.servers(), name -> recover(name, draft));
            for (String name : spec.servers()) {
                PrivateFiles.rename(draft.resolve(name), home.directory().resolve(name));
            }
            PrivateFiles.write(home.settingsFile(), manifest.settings());
            home.write(spec);
        } finally {
            discard(draft);
        }
    }

    private void recover(String name, Path draft) throws IOException, InterruptedException {
        Path data = PrivateFiles.createDirectories(draft.resolve(name).resolve("data"));
        PathUtils.copyDirectory(backup.resolve(name), data);
        Commands.run(
                "verify the backup of " + name,
                List.of(binaries.program("pg_verifybackup").toString(), "--no-parse-wal", data.toString()));

        Path settings = data.resolve("postgresql.auto.conf");
        String usual = Files.readString(settings);
        Files.writeString(settings, recoveryTo(manifest.target(name)), APPEND);
        Files.createFile(data.resolve("recovery.signal"));
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.toList()) {
                ServerAccount.own(file);
            }
        }

        LocalPostgres server = server(name, draft);
        server.start();
        if (name.equals(ClusterSpec.CATALOG)) {
            readdressWorkers(server.spec());
        }
        server.stop();
        PrivateFiles.write(settings, usual);
        ServerAccount.own(settings);
    }

    /** The whole log is in pg_wal already. With hot_standby off, a server that answers has reached its target. */
    private static String recoveryTo(String lsn) {
        return """

                restore_command = 'false'
                recovery_target_lsn = '%s'
                recovery_target_timeline = 'current'
                recovery_target_action = 'promote'
                hot_standby = off
                """.formatted(lsn);
    }

    /** Before any coordinator starts, which would otherwise take the original's workers and coordinators for its own. */
    private void readdressWorkers(ServerSpec catalog) {
        try (Connection connection = catalog.connectAsSuperuser(HowdahDatabase.NAME);
                PreparedStatement update =
                        connection.prepareStatement("UPDATE howdah.worker SET address = ? WHERE name = ?");
                Statement forget = connection.createStatement()) {
            forget.execute("DELETE FROM howdah.coordinator");
            for (ClusterSpec.Worker worker : spec.workers()) {
                update.setString(1, worker.address());
                update.setString(2, worker.name());
                update.executeUpdate();
            }
        } catch (SQLException e) {
            throw new Failure("could not record the workers' new addresses: " + e.getMessage());
        }
    }

    /** A restore that was killed may have left servers running. */
    private void discard(Path draft) throws IOException, InterruptedException {
        if (Files.exists(draft)) {
            Parallel.each(names(draft), name -> server(name, draft).stop());
            PathUtils.deleteDirectory(draft);
        }
    }

    private LocalPostgres server(String name, Path draft) {
        // The limit on connections is only for a new server.
        String password = spec.secrets().superuserPassword();
        return new LocalPostgres(
                new ServerSpec(name + " PostgreSQL", draft.resolve(name), Ports.pick(), 0, password), binaries);
    }

    private static List<String> names(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        }
    }
}
