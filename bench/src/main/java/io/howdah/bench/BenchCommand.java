package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.command.Extension;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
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
    /** In the order in which they run. */
    enum Group {
        RATES,
        CROWD,
        REST,
        STATEMENTS,
        TPCC,
        QUERIES,
        EXPORT,
        LOAD,
        INSERT
    }

    @Option(
            names = "--scale",
            defaultValue = "0.1",
            description =
                    "The scale factor of TPC-H and TPC-DS, which sizes the other tables too (default: ${DEFAULT-VALUE}).")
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
            defaultValue = "30",
            paramLabel = "SECONDS",
            description = "How long Howdah alone first runs each group (default: ${DEFAULT-VALUE}).")
    private int warmUp;

    @Option(names = "--only", split = ",", paramLabel = "GROUP", description = "Any of ${COMPLETION-CANDIDATES}.")
    private @Nullable Set<Group> only;

    @Option(
            names = "--crowd",
            defaultValue = "1000",
            paramLabel = "CLIENTS",
            description = "The clients of the crowd (default: ${DEFAULT-VALUE}).")
    private int crowd;

    @Option(names = "--warehouses", defaultValue = "4", description = "TPC-C's warehouses (default: ${DEFAULT-VALUE}).")
    private int warehouses;

    @Option(
            names = "--peer",
            paramLabel = "JDBC-URL",
            description = "A Citus cluster to compare too. Its password may be in ~/.pgpass.")
    private @Nullable String peer;

    @Option(
            names = "--tpcds",
            paramLabel = "FOLDER",
            description =
                    "Time the queries in the folder's .sql files on TPC-DS's tables, and only the groups of --only.")
    private @Nullable Path tpcds;

    @Option(
            names = "--limit",
            defaultValue = "60",
            paramLabel = "SECONDS",
            description = "When to stop a query of that folder (default: ${DEFAULT-VALUE}).")
    private int limit;

    private final Consumer<String> out = System.out::println;

    @Override
    public Integer call() throws Exception {
        if (!(scale >= 0.001) || rounds < 1 || !(seconds >= 0.01) || warmUp < 0) {
            throw new Failure("--scale must be at least 0.001, --rounds 1, --seconds 0.01 and --warm-up 0");
        }
        if (crowd < 1 || warehouses < 1 || limit < 1) {
            throw new Failure("--crowd, --warehouses and --limit must be at least 1");
        }
        FolderQueries queries = tpcds == null ? null : new FolderQueries(tpcds, Duration.ofSeconds(limit));
        ClusterHome home = ClusterHome.fromEnvironment();
        ClusterSpec cluster = home.read();
        ApiClient api = new ApiClient(cluster.url(), cluster.secrets().adminToken());
        api.get("/v1/workers");
        if (cluster.pgPort() == 0) {
            throw new Failure("this cluster has no port for PostgreSQL's clients yet", "Run `howdah up`.");
        }
        // Beside the cluster's data, so that both are on one disk.
        Path folder = Files.createTempDirectory(home.directory(), "bench");
        ServerSpec spec = new ServerSpec(
                "plain",
                folder.resolve("plain"),
                Ports.pick(),
                Math.max(920, crowd + 100),
                UUID.randomUUID().toString());
        PostgresBinaries binaries = new PostgresBinaries(System.getenv(), System.err::println);
        LocalPostgres plain = new LocalPostgres(spec, binaries);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(plain, folder)));
        plain.start();

        Field field = new Field(
                new WireContender(
                        "PostgreSQL",
                        Contender.Engine.POSTGRESQL,
                        spec.url("postgres"),
                        Map.of("user", ServerSpec.SUPERUSER, "password", spec.superuserPassword()),
                        "public"),
                new WireContender(
                        "Howdah",
                        Contender.Engine.HOWDAH,
                        "jdbc:postgresql://" + Ports.HOST + ":" + cluster.pgPort() + "/" + HowdahDatabase.NAME,
                        Map.of("user", "admin", "password", api.token()),
                        "public"),
                new RestContender(api, "public"),
                peer == null ? null : new WireContender("Citus", Contender.Engine.CITUS, peer, Map.of(), "public"));
        Set<Group> groups = only != null
                ? EnumSet.copyOf(only)
                : queries == null ? EnumSet.allOf(Group.class) : EnumSet.noneOf(Group.class);
        Path pgbench = binaries.directory().resolve("pgbench");
        if (!Files.isExecutable(pgbench) && groups.removeAll(EnumSet.of(Group.RATES, Group.CROWD))) {
            System.out.println("The groups rates and crowd are left out, because there is no " + pgbench
                    + ". Set HOWDAH_POSTGRES_BIN to a directory that has pgbench beside the server.");
        }
        Pace pace = new Pace(rounds, Duration.ofMillis(Math.round(seconds * 1000)), Duration.ofSeconds(warmUp));
        shortStatements(field, groups, pace, new Pgbench(pgbench, folder));
        if (groups.contains(Group.TPCC)) {
            try (Field own = field.inNewSchema()) {
                new Tpcc(own, Tpcc.Size.of(warehouses, Math.min(1, 10 * scale)), pace).run(out);
            }
        }
        longStatements(field, groups, pace, folder);
        if (queries != null) {
            try (Field own = field.inNewSchema()) {
                queries.run(own, new TpcdsTables(folder, scale), pace, out);
            }
        }
        return 0;
    }

    private void shortStatements(Field field, Set<Group> groups, Pace pace, Pgbench pgbench) throws Exception {
        if (Collections.disjoint(groups, EnumSet.range(Group.RATES, Group.STATEMENTS))) {
            return;
        }
        long rows = Math.round(1000 * scale) * 1000;
        try (Field own = field.inNewSchema()) {
            own.runOnEach(Script.read("short.sql", Map.of("rows", rows)));
            Rates rates = new Rates(own, rows, pace, out);
            for (Group group : groups) {
                switch (group) {
                    case RATES -> rates.overTheWire(pgbench);
                    case CROWD -> rates.inACrowd(pgbench, crowd);
                    case REST -> rates.overRest();
                    case STATEMENTS -> new Latencies(own, rows, pace).run(out);
                    default -> {}
                }
            }
            // Citus cannot drop an enum together with a table that is distributed by it.
            own.runOnEach(new Script(List.of("DROP TABLE regions")));
        }
    }

    private void longStatements(Field field, Set<Group> groups, Pace pace, Path folder) throws Exception {
        if (Collections.disjoint(groups, EnumSet.range(Group.QUERIES, Group.INSERT))) {
            return;
        }
        try (Field own = field.inNewSchema();
                LongStatements statements = new LongStatements(own, folder, pace, out)) {
            statements.prepare(scale);
            for (Group group : groups) {
                switch (group) {
                    case QUERIES -> statements.queries();
                    case EXPORT -> statements.export();
                    case LOAD -> statements.load();
                    case INSERT -> statements.insert();
                    default -> {}
                }
            }
        }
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
