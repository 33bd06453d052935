package io.howdah.cli.bench;

import static io.howdah.cli.bench.Scoreboard.timed;

import io.howdah.cli.bench.Contender.Client;
import io.howdah.cli.bench.Scoreboard.Trial;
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

/** The workloads on which Howdah is compared with one PostgreSQL. */
public final class Comparison {
    public enum Workload {
        QUERIES,
        LOOKUPS,
        EXPORT,
        LOAD,
        INSERT,
        TRANSFERS,
        CROWD
    }

    private static final int CLIENTS = 8;
    private static final int CROWD = 500;
    private static final int ACCOUNTS = 100_000;
    private static final Duration ROUND = Duration.ofSeconds(4);
    private static final List<String> LOOKUP = List.of("SELECT * FROM customer WHERE c_custkey = $1");
    private static final List<String> TRANSFER = List.of(
            "UPDATE accounts SET balance = balance - 1 WHERE id = $1",
            "UPDATE accounts SET balance = balance + 1 WHERE id = $1");

    private final List<Contender> contenders;
    private final List<Client> clients = new ArrayList<>();
    private final Path files;
    private final double scale;
    private final Scoreboard board;

    /** The first contender is the one that the others are held against. {@code files} is a folder for the data. */
    public Comparison(List<Contender> contenders, Path files, double scale, int rounds, Consumer<String> out) {
        this.contenders = contenders;
        this.files = files;
        this.scale = scale;
        this.board = new Scoreboard(contenders, rounds, out);
    }

    public void run(String schema, Set<Workload> workloads) throws Exception {
        try {
            prepare(schema);
            for (Workload workload : workloads) {
                switch (workload) {
                    case QUERIES -> queries();
                    case LOOKUPS -> lookups(CLIENTS);
                    case CROWD -> lookups(CROWD);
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
            client.run("INSERT INTO accounts SELECT g, 100 FROM generate_series(1, " + ACCOUNTS + ") g");
            client.run(Tpch.indexes());
            client.run("VACUUM ANALYZE customer, part, partsupp, orders, lineitem, accounts");
        }
    }

    private Path file(TpchTable table) {
        return files.resolve(table.tableName() + ".csv");
    }

    private void queries() throws Exception {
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

    private void lookups(int count) throws Exception {
        long customers = Math.round(150_000 * scale);
        board.measure(
                "key lookups a second, " + count + " clients",
                i -> new Trial(
                        Load.run(contenders.get(i), count, ROUND, (client, random) -> {
                            if (client.run(LOOKUP, 1 + random.nextLong(customers)) != 1) {
                                throw new Failure("a lookup did not find its row");
                            }
                        }),
                        true));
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

    /** Each pair is taken in one order, so that none deadlocks. Its two keys hash as they may. */
    private void transfers() throws Exception {
        board.measure(
                "transfers a second, " + CLIENTS + " clients",
                i -> new Trial(
                        Load.run(
                                contenders.get(i),
                                CLIENTS,
                                ROUND,
                                (client, random) -> client.run(
                                        TRANSFER,
                                        1 + random.nextLong(ACCOUNTS / 2),
                                        ACCOUNTS - random.nextLong(ACCOUNTS / 2))),
                        clients.get(i).run("SELECT sum(balance) FROM accounts")));
    }
}
