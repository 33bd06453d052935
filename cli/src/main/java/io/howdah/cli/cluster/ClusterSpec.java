package io.howdah.cli.cluster;

import io.howdah.cli.os.Ports;
import java.net.URI;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a local cluster remembers between runs.
 *
 * @param port the coordinator's HTTP port
 */
public record ClusterSpec(int port, int catalogPort, List<Worker> workers, Secrets secrets) {
    public static final int DEFAULT_PORT = 8080;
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
        return new ClusterSpec(port, Ports.pick(), List.of(), secrets).withWorkers(workers);
    }

    public ClusterSpec withPort(int port) {
        return new ClusterSpec(port, catalogPort, workers, secrets);
    }

    /** Keeps the first {@code count} workers, and adds new ones to reach it. */
    public ClusterSpec withWorkers(int count) {
        List<Worker> changed = IntStream.range(0, count)
                .mapToObj(i -> i < workers.size()
                        ? workers.get(i)
                        : new Worker("worker-" + (i + 1), Ports.pick(), Ports.pick()))
                .toList();
        return new ClusterSpec(port, catalogPort, changed, secrets);
    }

    /** The names of the PostgreSQL servers, which are also those of their directories. */
    public List<String> servers() {
        return Stream.concat(Stream.of(CATALOG), workers.stream().map(Worker::name))
                .toList();
    }

    public URI url() {
        return URI.create("http://" + Ports.HOST + ":" + port);
    }
}
