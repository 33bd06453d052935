package io.howdah.e2e.harness;

import io.howdah.cli.cluster.ClusterSpec.Secrets;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.cli.postgres.ServerSpec;
import io.howdah.model.Quote;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A new, empty database on the run's one plain PostgreSQL. Its owner has the name and the rights of Howdah's user, so
 * that {@code current_user} and row-level security give the same answers.
 */
public record OracleDatabase(ServerSpec server, String name) implements AutoCloseable {
    public static final String USER = HowdahDatabase.USER_ROLE;
    public static final String PASSWORD = Secrets.generate();

    private static ServerSpec running;

    public static OracleDatabase create() throws IOException, InterruptedException {
        return create(startOnce(), "");
    }

    /** A database to stand for a foreign segment. Two of the three differ from the cluster in all that they can. */
    public static OracleDatabase forSegment(String name) throws IOException, InterruptedException {
        return switch (name) {
            case "east" -> create(OlderPostgres.startOnce(), " TEMPLATE template0 ENCODING 'WIN1252'");
            case "west" -> {
                OracleDatabase west = create(startOnce(), " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'");
                for (String setting :
                        List.of("TimeZone = 'Asia/Tokyo'", "IntervalStyle = sql_standard", "extra_float_digits = -3")) {
                    west.administer("ALTER DATABASE " + Quote.name(west.name) + " SET " + setting);
                }
                yield west;
            }
            default -> create();
        };
    }

    private static OracleDatabase create(ServerSpec server, String options) {
        OracleDatabase database = new OracleDatabase(server, Servers.uniqueName("oracle"));
        database.administer("CREATE DATABASE " + Quote.name(database.name) + " OWNER " + Quote.name(USER) + options);
        return database;
    }

    public PostgresSession connect() {
        return connect(USER);
    }

    public PostgresSession connect(String role) {
        return new PostgresSession(server, name, role, PASSWORD);
    }

    @Override
    public void close() {
        administer("DROP DATABASE " + Quote.name(name) + " WITH (FORCE)");
    }

    private void administer(String sql) {
        try (PostgresSession admin =
                new PostgresSession(server, "postgres", ServerSpec.SUPERUSER, server.superuserPassword())) {
            admin.run(sql);
        }
    }

    private static synchronized ServerSpec startOnce() throws IOException, InterruptedException {
        if (running == null) {
            Path directory = Servers.directory("oracle");
            ServerSpec spec = new ServerSpec("oracle PostgreSQL", directory, Ports.pick(), 300, Secrets.generate());
            Servers.local(spec).kill();
            Servers.delete(directory);
            PostgresServer postgres = Servers.create(spec);
            Servers.atExit(() -> {
                postgres.stop();
                Servers.delete(directory.resolve("data"));
            });
            postgres.start();
            Servers.stopSyncing(spec);
            HowdahDatabase.prepare(spec, PASSWORD, Secrets.generate());
            new OracleDatabase(spec, "")
                    .administer("ALTER ROLE " + USER + " CREATEROLE; ALTER ROLE " + USER
                            + " SET createrole_self_grant = 'set, inherit'");
            running = spec;
        }
        return running;
    }
}
