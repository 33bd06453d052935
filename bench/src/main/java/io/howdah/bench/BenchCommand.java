package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.command.CoordinatorOptions;
import io.howdah.cli.command.Extension;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "bench",
        description = "Compare the local cluster with one PostgreSQL of the same build and settings.",
        subcommands = {
            BenchMergeCommand.class,
            BenchBatchesCommand.class,
            BenchMoveCommand.class,
            BenchGrowthCommand.class
        })
public final class BenchCommand implements Extension {
    private static final int CONNECTIONS = 920;

    @Option(names = "--scale", defaultValue = "0.1", description = "TPC-H's scale factor (default: ${DEFAULT-VALUE}).")
    private double scale;

    @Option(
            names = "--rounds",
            defaultValue = "5",
            description = "Timed runs of each workload (default: ${DEFAULT-VALUE}).")
    private int rounds;

    @Option(
            names = "--seconds",
            defaultValue = "4",
            description = "The length of a round with many clients (default: ${DEFAULT-VALUE}).")
    private double seconds;

    @Option(
            names = "--warm-up",
            defaultValue = "60",
            paramLabel = "SECONDS",
            description =
                    "How long Howdah first runs the lookups, the queries and the transfers (default: ${DEFAULT-VALUE}).")
    private int warmUp;

    @Option(names = "--only", split = ",", paramLabel = "WORKLOAD", description = "Any of ${COMPLETION-CANDIDATES}.")
    private @Nullable Set<Comparison.Workload> only;

    @Option(
            names = "--peer",
            paramLabel = "JDBC-URL",
            description = "A Citus cluster to compare too. Its password may be in ~/.pgpass.")
    private @Nullable String peer;

    @Override
    public Integer call() throws Exception {
        if (!(scale >= 0.001) || rounds < 1 || !(seconds >= 0.01) || warmUp < 0) {
            throw new Failure("--scale must be at least 0.001, --rounds 1, --seconds 0.01 and --warm-up 0");
        }
        ApiClient api = new CoordinatorOptions().api();
        api.get("/v1/workers");
        // Beside the cluster's data, so that both are on one disk.
        Path folder = Files.createTempDirectory(ClusterHome.fromEnvironment().directory(), "bench");
        ServerSpec spec = new ServerSpec(
                "plain",
                folder.resolve("plain"),
                Ports.pick(),
                CONNECTIONS,
                UUID.randomUUID().toString());
        LocalPostgres plain = new LocalPostgres(spec, new PostgresBinaries(System.getenv(), System.err::println));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(plain, folder)));
        plain.start();

        String schema = "bench_" + UUID.randomUUID().toString().substring(0, 8);
        Properties login = new Properties();
        login.setProperty("user", ServerSpec.SUPERUSER);
        login.setProperty("password", spec.superuserPassword());

        try (RestContender howdah = new RestContender(api, schema);
                Contender citus =
                        peer == null ? null : new JdbcContender("Citus", peer, new Properties(), schema, true)) {
            Contender postgres = new JdbcContender("PostgreSQL", spec.url("postgres"), login, schema, false);
            Comparison.Pace pace = new Comparison.Pace(
                    rounds, Duration.ofMillis(Math.round(seconds * 1000)), Duration.ofSeconds(warmUp));
            new Comparison(postgres, howdah, citus, folder, scale, pace, System.out::println)
                    .run(only == null ? EnumSet.allOf(Comparison.Workload.class) : EnumSet.copyOf(only));
        }
        return 0;
    }

    private static void remove(LocalPostgres plain, Path folder) {
        try {
            plain.stop();
            PathUtils.deleteDirectory(folder);
        } catch (IOException | InterruptedException e) {
            System.err.println("warning: could not remove " + folder + ": " + e);
        }
    }
}
