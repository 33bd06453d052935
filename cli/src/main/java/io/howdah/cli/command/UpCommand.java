package io.howdah.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.howdah.cli.client.ApiError;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.cluster.LocalCluster;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Ports;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "up", description = "Start the local cluster, or whatever part of it does not run.")
public final class UpCommand implements Callable<Integer> {
    private static final int MAX_WORKERS = 32;

    @Option(names = "--demo", description = "Load a small TPC-H, and show a distributed query.")
    private boolean demo;

    @Option(names = "--workers", paramLabel = "N", description = "How many workers (default: as before, or 2).")
    private @Nullable Integer workers;

    @Option(names = "--port", paramLabel = "P", description = "The REST API's port (default: as before, or 8080).")
    private @Nullable Integer port;

    @Option(
            names = "--pg-port",
            paramLabel = "P",
            description = "The port for PostgreSQL's clients (default: as before, or 15432, or a free one).")
    private @Nullable Integer pgPort;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (workers != null && (workers < 1 || workers > MAX_WORKERS)) {
            throw new Failure("--workers must be from 1 to " + MAX_WORKERS);
        }
        if (port != null && (port < 1 || port > 65_535)) {
            throw new Failure("--port must be from 1 to 65535");
        }
        if (pgPort != null && (pgPort < 1 || pgPort > 65_535)) {
            throw new Failure("--pg-port must be from 1 to 65535");
        }
        Stream.of(port, pgPort).filter(Objects::nonNull).forEach(Ports::reserve);
        ClusterHome home = ClusterHome.fromEnvironment();
        LocalCluster cluster;
        Closeable lock = Clusters.lock(home);
        try (lock) {
            Optional<ClusterSpec> before = home.find();
            before.ifPresent(spec -> spec.ports().forEach(Ports::reserve));
            cluster = Clusters.open(
                    home, before.map(this::changed).orElseGet(this::created).withPgPort(pgPort(home, before)));
            System.err.println("Starting the cluster in " + home.directory());
            cluster.start();
            cluster = withoutSurplus(home, cluster);
            register(cluster, before.orElse(cluster.spec()).workers().size());
        }
        if (demo) {
            Demo.run(cluster.admin());
        }
        int count = cluster.spec().workers().size();
        System.out.printf(
                """
                Howdah is up, with %d %s.
                  Console     %3$s/
                  REST API    %3$s/v1
                  Swagger UI  %3$s/swagger-ui.html
                  PostgreSQL  %4$s
                  Its login   bin/howdah url
                  Token       bin/howdah token
                  SQL prompt  bin/howdah sql
                """,
                count,
                count == 1 ? "worker" : "workers",
                cluster.spec().url(),
                cluster.spec().pgUrl(true).replaceFirst(":[^:/]*@", "@"));
        return 0;
    }

    /** Several clusters on one machine may each have found the default free, so it gives way. */
    private int pgPort(ClusterHome home, Optional<ClusterSpec> before) throws IOException {
        if (pgPort != null) {
            return pgPort;
        }
        int last = before.map(ClusterSpec::pgPort).orElse(0);
        if (last != 0
                && (last != ClusterSpec.DEFAULT_PG_PORT
                        || Clusters.open(home, before.orElseThrow())
                                .nodes()
                                .getFirst()
                                .service()
                                .pid()
                                .isPresent())) {
            return last;
        }
        return System.getenv("HOWDAH_PORTS") == null && Ports.isFree(ClusterSpec.DEFAULT_PG_PORT)
                ? ClusterSpec.DEFAULT_PG_PORT
                : Ports.pick();
    }

    private ClusterSpec created() {
        return ClusterSpec.create(
                requireNonNullElse(port, ClusterSpec.DEFAULT_PORT),
                requireNonNullElse(workers, ClusterSpec.DEFAULT_WORKERS));
    }

    private ClusterSpec changed(ClusterSpec before) {
        int count = before.workers().size();
        return before.withPort(requireNonNullElse(port, before.port()))
                .withWorkers(Math.max(count, requireNonNullElse(workers, count)));
    }

    /** Removes the last workers if fewer are wanted. Only the coordinator knows whether they hold rows. */
    private LocalCluster withoutSurplus(ClusterHome home, LocalCluster cluster)
            throws IOException, InterruptedException {
        int count = cluster.spec().workers().size();
        if (workers == null || workers == count) {
            return cluster;
        }
        for (ClusterSpec.Worker worker : cluster.spec().workers().subList(workers, count)) {
            try {
                cluster.unregister(worker);
            } catch (ApiError refusal) {
                throw new Failure("this cluster has " + count + " workers, and " + worker.name() + " cannot leave: "
                        + refusal.getMessage());
            }
        }
        cluster.keepWorkers(workers);
        return Clusters.open(home, home.read());
    }

    /** A new worker that the coordinator refuses is forgotten, or it would fail every later {@code up}. */
    private static void register(LocalCluster cluster, int known) throws IOException, InterruptedException {
        List<ClusterSpec.Worker> all = cluster.spec().workers();
        for (int i = 0; i < all.size(); i++) {
            try {
                if (i >= known) {
                    System.err.println("Adding " + all.get(i).name() + ". `howdah rebalance` will give it shards.");
                }
                cluster.register(all.get(i));
            } catch (ApiError refusal) {
                if (i >= known) {
                    cluster.unregister(all.get(i));
                    cluster.keepWorkers(i);
                }
                throw new Failure(all.get(i).name() + " could not join: " + refusal.getMessage());
            }
        }
    }
}
