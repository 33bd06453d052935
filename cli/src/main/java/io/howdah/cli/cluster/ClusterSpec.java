package io.howdah.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.HowdahDatabase;
import java.net.URI;
import java.net.URLEncoder;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a local cluster remembers between runs.
 *
 * @param port the coordinator's HTTP port
 * @param pgPort its port for PostgreSQL's protocol; 0 if it has none
 */
public record ClusterSpec(int port, int pgPort, int catalogPort, List<Worker> workers, Secrets secrets) {
    public static final int DEFAULT_PORT = 8080;
    public static final int DEFAULT_PG_PORT = 15432;
    public static final int DEFAULT_WORKERS = 2;
    public static final String CATALOG = "catalog";

    public record Worker(String name, int port, int postgresPort) {
        public String address() {
            return Ports.HOST + ":" + port;
        }
    }

    public record Secrets(
            String adminToken,
            String queryToken,
            String grpcSecret,
            String userPassword,
            String systemPassword,
            String superuserPassword) {
        private static final SecureRandom RANDOM = new SecureRandom();

        public static String generate() {
            byte[] bytes = new byte[24];
            RANDOM.nextBytes(bytes);
            return HexFormat.of().formatHex(bytes);
        }

        @Override
        public String toString() {
            return "Secrets";
        }
    }

    public static ClusterSpec create(int port, int workers) {
        Secrets secrets = new Secrets(
                Secrets.generate(),
                Secrets.generate(),
                Secrets.generate(),
                Secrets.generate(),
                Secrets.generate(),
                Secrets.generate());
        return new ClusterSpec(port, Ports.pick(), Ports.pick(), List.of(), secrets).withWorkers(workers);
    }

    /** Adds to a stored one what format 1 lacks. */
    public static void upgrade(JsonNode stored) {
        if (stored instanceof ObjectNode fields) {
            fields.putIfAbsent("pgPort", fields.numberNode(0));
        }
    }

    public ClusterSpec withPort(int port) {
        return new ClusterSpec(port, pgPort, catalogPort, workers, secrets);
    }

    public ClusterSpec withPgPort(int pgPort) {
        return new ClusterSpec(port, pgPort, catalogPort, workers, secrets);
    }

    /** Keeps the first {@code count} workers, and adds new ones to reach it. */
    public ClusterSpec withWorkers(int count) {
        List<Worker> changed = IntStream.range(0, count)
                .mapToObj(i -> i < workers.size()
                        ? workers.get(i)
                        : new Worker("worker-" + (i + 1), Ports.pick(), Ports.pick()))
                .toList();
        return new ClusterSpec(port, pgPort, catalogPort, changed, secrets);
    }

    /** The names of the PostgreSQL servers, which are also those of their directories. */
    public List<String> servers() {
        return Stream.concat(Stream.of(CATALOG), workers.stream().map(Worker::name))
                .toList();
    }

    public List<Integer> ports() {
        return Stream.concat(
                        Stream.of(port, pgPort, catalogPort),
                        workers.stream().flatMap(worker -> Stream.of(worker.port(), worker.postgresPort())))
                .toList();
    }

    /** A URL with a login, for PostgreSQL's clients. */
    public String pgUrl(boolean admin) {
        return "postgresql://%s:%s@%s:%d/%s"
                .formatted(
                        admin ? "admin" : "query",
                        URLEncoder.encode(admin ? secrets.adminToken() : secrets.queryToken(), UTF_8)
                                .replace("+", "%20"),
                        Ports.HOST,
                        pgPort,
                        HowdahDatabase.NAME);
    }

    public URI url() {
        return URI.create("http://" + Ports.HOST + ":" + port);
    }
}
