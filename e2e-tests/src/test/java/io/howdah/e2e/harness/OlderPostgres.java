package io.howdah.e2e.harness;

import io.howdah.cli.cluster.ClusterSpec.Secrets;
import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Ports;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.cli.postgres.ServerAccount;
import io.howdah.cli.postgres.ServerSpec;
import io.howdah.model.Quote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The run's one server of the oldest PostgreSQL that a foreign segment may have. */
final class OlderPostgres {
    private static final PostgresBinaries BINARIES = new PostgresBinaries(13, System.getenv(), System.out::println);

    private static ServerSpec running;

    private OlderPostgres() {}

    static synchronized ServerSpec startOnce() throws IOException, InterruptedException {
        if (running == null) {
            Path directory = Servers.directory("older");
            ServerSpec spec = new ServerSpec("older PostgreSQL", directory, Ports.pick(), 100, Secrets.generate());
            PostgresServer postgres = new LocalPostgres(spec, BINARIES);
            postgres.kill();
            Servers.delete(directory);
            Servers.atExit(() -> {
                postgres.stop();
                Servers.delete(directory.resolve("data"));
            });
            create(spec);
            postgres.start();
            try (PostgresSession admin =
                    new PostgresSession(spec, "postgres", ServerSpec.SUPERUSER, spec.superuserPassword())) {
                admin.run("CREATE ROLE " + OracleDatabase.USER + " LOGIN PASSWORD "
                        + Quote.literal(OracleDatabase.PASSWORD));
            }
            running = spec;
        }
        return running;
    }

    /** The launcher's options for initdb are newer than this version. */
    private static void create(ServerSpec spec) throws IOException, InterruptedException {
        Path data = PrivateFiles.createDirectories(spec.directory().resolve("data"));
        Path password = spec.directory().resolve("password");
        PrivateFiles.write(password, spec.superuserPassword());
        ServerAccount.own(data);
        Commands.run(
                "create the " + spec.name(),
                ServerAccount.running(List.of(
                        BINARIES.directory().resolve("initdb").toString(),
                        "--pgdata=" + data,
                        "--username=" + ServerSpec.SUPERUSER,
                        "--pwfile=" + password,
                        "--auth=scram-sha-256",
                        "--encoding=UTF8",
                        "--locale=C",
                        "--no-sync")));
        Files.writeString(
                data.resolve("postgresql.conf"),
                "listen_addresses = '" + Ports.HOST + "'\nunix_socket_directories = ''\n",
                StandardOpenOption.APPEND);
    }
}
