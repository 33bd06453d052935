package io.howdah.e2e.harness;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.os.Ports;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.PostgresServer;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Services and servers that a test starts one by one, in any order, with TLS everywhere and no launcher. */
public final class Deployment implements AutoCloseable {
    public static final String SECRET = "secret";
    private static final String PASSWORD = "password";
    private static final String ADMIN_TOKEN = "admin";

    private final Path directory;
    private final SelfSigned certificate;
    private final int port = Ports.pick();
    private final List<PostgresServer> servers = new CopyOnWriteArrayList<>();
    private final List<Process> processes = new CopyOnWriteArrayList<>();

    /** A coordinator or a worker, which may not be ready yet. */
    public record Started(Process process, Path log) {
        public void awaitLog(String text) {
            eventually()
                    .alias(text + " in " + log)
                    .until(() -> Files.readString(log).contains(text));
        }

        public int awaitExit() {
            eventually().alias("the end of " + log).until(() -> !process.isAlive());
            return process.exitValue();
        }
    }

    public Deployment(String name) throws IOException, InterruptedException, GeneralSecurityException {
        directory = TestCluster.emptyHome(name).directory();
        certificate = SelfSigned.create(directory, "ours");
        Servers.atExit(this);
    }

    /** The limit only keeps a failing test from hanging. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(3));
    }

    public Path directory() {
        return directory;
    }

    public Path authority() {
        return certificate.certificate();
    }

    public URI url() {
        return URI.create("https://localhost:" + port);
    }

    public ApiClient admin() throws IOException {
        return new ApiClient(url(), ADMIN_TOKEN).trusting(authority());
    }

    /** A server that is prepared for Howdah and takes no connection without TLS. It does not run yet. */
    public PostgresServer postgres(String name) throws IOException, InterruptedException {
        PostgresServer server =
                Servers.local(new ServerSpec(name, directory.resolve(name), Ports.pick(), 100, PASSWORD));
        servers.add(server);
        server.start();
        HowdahDatabase.prepare(server.spec(), PASSWORD, PASSWORD);
        server.stop();
        Path data = server.spec().directory().resolve("data");
        for (Map.Entry<String, String> file : Map.of(
                        "server.crt",
                        Files.readString(certificate.certificate()),
                        "server.key",
                        Files.readString(certificate.key()),
                        "postgresql.auto.conf",
                        "ssl = on\n",
                        "pg_hba.conf",
                        "hostssl all all all scram-sha-256\n")
                .entrySet()) {
            PrivateFiles.write(data.resolve(file.getKey()), file.getValue());
            Files.setOwner(data.resolve(file.getKey()), Files.getOwner(data));
        }
        return server;
    }

    public static PostgresSession connect(PostgresServer server, String database) {
        return new PostgresSession(server.spec(), database, ServerSpec.SUPERUSER, PASSWORD);
    }

    public Started coordinator(PostgresServer catalog, Map<String, String> changes) throws IOException {
        Map<String, String> settings = common(catalog);
        settings.put("server.port", Integer.toString(port));
        settings.put("howdah.tokens.admin", ADMIN_TOKEN);
        settings.put("howdah.tokens.query", "query");
        settings.putAll(changes);
        return start("coordinator-service", settings);
    }

    /** It registers itself. */
    public Started worker(String name, int grpcPort, PostgresServer server, Map<String, String> changes)
            throws IOException, InterruptedException {
        Map<String, String> settings = common(server);
        settings.put("spring.grpc.server.port", Integer.toString(grpcPort));
        settings.put("howdah.join.coordinator", url().toString());
        settings.put("howdah.join.name", name);
        settings.put("howdah.join.address", "localhost:" + grpcPort);
        server.pgDump().ifPresent(path -> settings.put("howdah.pg-dump", path.toString()));
        settings.putAll(changes);
        return start("worker-service", settings);
    }

    public static String url(PostgresServer server, String database) {
        return server.spec().url(database).replace(Ports.HOST, "localhost");
    }

    private Map<String, String> common(PostgresServer server) {
        return new HashMap<>(Map.of(
                "spring.ssl.bundle.pem.howdah.keystore.certificate",
                certificate.certificate().toString(),
                "spring.ssl.bundle.pem.howdah.keystore.private-key",
                certificate.key().toString(),
                "spring.ssl.bundle.pem.howdah.truststore.certificate",
                authority().toString(),
                "howdah.tls.bundle",
                "howdah",
                "howdah.postgres.ssl-bundle",
                "howdah",
                "howdah.postgres.url",
                url(server, HowdahDatabase.NAME),
                "howdah.postgres.user-password",
                PASSWORD,
                "howdah.postgres.system-password",
                PASSWORD,
                "howdah.secret",
                SECRET));
    }

    private synchronized Started start(String module, Map<String, String> settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                Servers.CHECKOUT.resolve(module + "/target/" + module + ".jar").toString()));
        settings.forEach((name, value) -> command.add("--" + name + "=" + value));
        Path log = directory.resolve(processes.size() + "-" + module + ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        processes.add(process);
        return new Started(process, log);
    }

    @Override
    public synchronized void close() throws IOException, InterruptedException {
        processes.forEach(Process::destroyForcibly);
        for (PostgresServer server : servers) {
            server.stop();
            Servers.delete(server.spec().directory().resolve("data"));
        }
    }
}
