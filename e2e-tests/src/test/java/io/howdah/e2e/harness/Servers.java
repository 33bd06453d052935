package io.howdah.e2e.harness;

import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.testcontainers.DockerClientFactory;

/** Where the tests' PostgreSQL servers come from, and where they live. */
public final class Servers {
    public static final Path CHECKOUT =
            Path.of(System.getProperty("howdah.root", "..")).toAbsolutePath().normalize();

    public static final PostgresBinaries BINARIES = new PostgresBinaries(System.getenv(), System.out::println);

    private Servers() {}

    /** A name that no other test has, and that needs no quotes. */
    public static String uniqueName(String prefix) {
        return prefix + "_" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** It is the same in every run, so that a run can stop what a killed one left. */
    public static Path directory(String name) throws IOException {
        String jvm = System.getenv().getOrDefault("HOWDAH_TEST_LOGS", "jvm-1");
        return Files.createDirectories(CHECKOUT.resolve("e2e-tests/target/servers/" + jvm))
                .toRealPath()
                .resolve(name);
    }

    static PostgresServer create(ServerSpec spec) {
        DockerClientFactory docker = DockerClientFactory.instance();
        return docker.isDockerAvailable() && docker.dockerHostIpAddress().equals("localhost")
                ? new ContainerPostgres(spec)
                : local(spec);
    }

    static PostgresServer local(ServerSpec spec) {
        return new LocalPostgres(spec, BINARIES);
    }

    /** Tests kill processes and never the machine, and what a process has written outlives it. */
    static void stopSyncing(ServerSpec server) {
        try (PostgresSession admin =
                new PostgresSession(server, "postgres", ServerSpec.SUPERUSER, server.superuserPassword())) {
            admin.run("ALTER SYSTEM SET fsync = off");
            admin.run("SELECT pg_reload_conf()");
        }
    }

    static void delete(Path directory) throws IOException {
        if (Files.exists(directory)) {
            PathUtils.deleteDirectory(directory);
        }
    }

    static void atExit(AutoCloseable resource) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                resource.close();
            } catch (Exception e) {
                throw new IllegalStateException("a test server may still run", e);
            }
        }));
    }
}
