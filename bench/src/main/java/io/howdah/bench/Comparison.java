package io.howdah.bench;

import static io.howdah.bench.Scoreboard.timed;

import io.howdah.bench.Contender.Client;
import io.howdah.bench.Scoreboard.Trial;
import io.howdah.cli.os.Failure;
import io.howdah.cli.tpch.Tpch;
import io.howdah.cli.tpch.TpchTable;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The workloads on which Howdah is compared with one PostgreSQL. */
public final class Comparison {
    public enum Workload {
        LOOKUPS,
        CROWD,
        QUERIES,
        EXPORT,
        LOAD,
        INSERT,
        TRANSFERS
    }

    /**
     * @param round how long many clients run for, each time
     * @param warmUp how long Howdah alone first runs the lookups, the queries and the transfers, for its JVMs to compile
     */
    public record Pace(int rounds, Duration round, Duration warmUp) {}

    private static final int CLIENTS = 8;
    private static final int CROWD = 500;
    private static final List<String> LOOKUP = List.of("SELECT * FROM customer WHERE c_custkey = $1");

    private final List<Contender> contenders;
    private final RestContender howdah;
    private final Pace pace;
    private final List<Client> clients = new ArrayList<>();
    private final Path files;
    private final double scale;
    private final Scoreboard board;

    /** {@code files} is a folder for the data. */
    public Comparison(
            Contender plain,
            RestContender howdah,
            @Nullable Contender peer,
            Path files,
            double scale,
            Pace pace,
            Consumer<String> out) {
        this.contenders = peer == null ? List.of(plain, howdah) : List.of(plain, howdah, peer);
        this.howdah = howdah;
        this.pace = pace;
        this.files = files;
        this.scale = scale;
        this.board = new Scoreboard(contenders, pace.rounds(), out);
    }

    public void run(Set<Workload> workloads) throws Exception {
        try {
            prepare(howdah.schema());
            for (Workload workload : workloads) {
                switch (workload) {
                    case QUERIES -> queries();
                    case LOOKUPS -> lookups(CLIENTS, pace.warmUp());
                    case CROWD -> lookups(CROWD, workloads.contains(Workload.LOOKUPS) ? Duration.ZERO : pace.warmUp());
                    case EXPORT ->
                        board.measure(
                                "sorted export of lineitem, ms",
                                i -> timed(() -> clients.get(i)
                                        .export("SELECT * FROM lineitem ORDER BY l_orderkey, l_linenumber")));
                    case LOAD ->
                        fill("CSV load of lineitem, ms", client -> client.load("copied", file(TpchTable.LINEITEM)));
                    case INSERT ->
                        fill(
                                "colocated INSERT ... SELECT, ms",
                                client -> client.run("INSERT INTO copied SELECT * FROM lineitem"));
                    case TRANSFERS -> transfers();
                }
            }
        } finally {
            for (Client client : clients) {
                client.close();
            }
        }
    }

    private void prepare(String schema) throws Exception {
        for (TpchTable table : TpchTable.values()) {
            try (InputStream rows = table.csv(scale)) {
                Files.copy(rows, file(table));
            }
        }
        for (Contender contender : contenders) {
            Client client = contender.connect();
            clients.add(client);
            client.run("CREATE SCHEMA " + schema);
            client.run(Tpch.tables());
            client.run("CREATE TABLE copied (LIKE lineitem INCLUDING INDEXES)");
            client.run("CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL)");
            if (contender.distributes()) {
                for (TpchTable table : TpchTable.values()) {
                    client.run(table.distribution());
                }
                client.run("SELECT create_distributed_table('copied', 'l_orderkey', colocate_with => 'lineitem')");
                client.run("SELECT create_distributed_table('accounts', 'id')");
            }
            for (TpchTable table : TpchTable.values()) {
                client.load(table.tableName(), file(table));
            }
            client.run("INSERT INTO accounts SELECT g, 100 FROM generate_series(1, " + Transfers.ACCOUNTS + ") g");
            client.run(Tpch.indexes());
            client.run("VACUUM ANALYZE customer, part, partsupp, orders, lineitem, accounts");
        }
    }

    private Path file(TpchTable table) {
        return files.resolve(table.tableName() + ".csv");
    }

    private void queries() throws Exception {
        Load.run(
                howdah, 1, pace.warmUp(), (client, random) -> client.run(Tpch.query(1 + random.nextInt(Tpch.QUERIES))));
        List<double[]> times = new ArrayList<>();
        for (int number = 1; number <= Tpch.QUERIES; number++) {
            String query = Tpch.query(number);
            times.add(board.measure(
                    "TPC-H query " + number + ", ms",
                    i -> timed(() -> clients.get(i).run(query))));
        }
        // A peer is held against the first contender on just the queries that it answers.
        double[] ratios = IntStream.range(0, contenders.size())
                .mapToDouble(i -> geometricMean(
                        times.stream().mapToDouble(each -> each[i] / each[0]).toArray()))
                .toArray();
        double base = geometricMean(times.stream().mapToDouble(each -> each[0]).toArray());
        board.print(
                "TPC-H, geometric mean, ms",
                Arrays.stream(ratios).map(ratio -> ratio * base).toArray());
    }

    private static double geometricMean(double[] values) {
        return Math.exp(Arrays.stream(values)
                .filter(Double::isFinite)
                .map(Math::log)
                .average()
                .orElse(Double.NaN));
    }

    private void lookups(int count, Duration warmUp) throws Exception {
        long customers = Math.round(150_000 * scale);
        Load.Operation lookup = (client, random) -> {
            if (client.run(LOOKUP, 1 + random.nextLong(customers)) != 1) {
                throw new Failure("a lookup did not find its row");
            }
        };
        warmUp(warmUp, lookup);
        board.measure(
                "key lookups a second, " + count + " clients",
                i -> new Trial(Load.run(contenders.get(i), count, pace.round(), lookup), true));
    }

    /** In rounds like the timed ones, since a JVM compiles anew when sessions first come and go. */
    private void warmUp(Duration length, Load.Operation operation) throws Exception {
        for (long round = 0; round < length.dividedBy(pace.round()); round++) {
            Load.run(howdah, CLIENTS, pace.round(), operation);
        }
    }

    private interface Filling {
        Object run(Client client) throws Exception;
    }

    private void fill(String label, Filling filling) throws Exception {
        board.measure(label, i -> {
            Client client = clients.get(i);
            double time = timed(() -> filling.run(client)).score();
            Object stored = client.run("SELECT count(*), sum(l_quantity), max(l_comment) FROM copied");
            client.run("TRUNCATE copied");
            return new Trial(time, stored);
        });
    }

    private void transfers() throws Exception {
        Transfers transfers = new Transfers(howdah.api(), howdah.schema());
        warmUp(pace.warmUp(), transfers);
        Metrics before = Metrics.read(howdah.api());
        board.measure(
                "transfers a second, " + CLIENTS + " clients",
                i -> new Trial(
                        Load.run(contenders.get(i), CLIENTS, pace.round(), transfers),
                        clients.get(i).run("SELECT sum(balance) FROM accounts")));
        Metrics after = Metrics.read(howdah.api());
        double all = after.since(before, "howdah_statement_duration_seconds_sum");
        board.printShare(
                "  of their time, entering the commit gate", after.since(before, "howdah_gate_wait_seconds_sum") / all);
        board.printShare(
                "  of their time, committing inside it", after.since(before, "howdah_gate_hold_seconds_sum") / all);
    }
}
