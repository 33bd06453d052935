package io.howdah.bench;

import static io.howdah.bench.Scoreboard.timed;

import io.howdah.bench.Contender.Client;
import io.howdah.bench.Scoreboard.Trial;
import io.howdah.cli.tpch.Tpch;
import io.howdah.cli.tpch.TpchTable;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Queries, exports and loads of TPC-H's tables. */
final class LongStatements implements AutoCloseable {
    private final Field field;
    private final List<Contender> contenders;
    private final Pace pace;
    private final List<Client> clients = new ArrayList<>();
    private final Path files;
    private final Scoreboard board;

    /** {@code files} is a folder for the data. */
    LongStatements(Field field, Path files, Pace pace, Consumer<String> out) {
        this.field = field;
        this.contenders = field.overRest();
        this.pace = pace;
        this.files = files;
        this.board = new Scoreboard("One client's time, ms", contenders, pace, out);
    }

    void prepare(double scale) throws Exception {
        for (TpchTable table : TpchTable.values()) {
            try (InputStream rows = table.csv(scale)) {
                Files.copy(rows, file(table));
            }
        }
        for (Contender contender : contenders) {
            Client client = contender.connect();
            clients.add(client);
            client.run(Tpch.tables());
            client.run("CREATE TABLE copied (LIKE lineitem INCLUDING INDEXES)");
            if (contender.engine().distributes()) {
                for (TpchTable table : TpchTable.values()) {
                    client.run(table.distribution());
                }
                client.run("SELECT create_distributed_table('copied', 'l_orderkey', colocate_with => 'lineitem')");
            }
            for (TpchTable table : TpchTable.values()) {
                client.load(table.tableName(), file(table));
            }
            client.run(Tpch.indexes());
            client.run("VACUUM ANALYZE customer, part, partsupp, orders, lineitem");
        }
    }

    private Path file(TpchTable table) {
        return files.resolve(table.tableName() + ".csv");
    }

    void queries() throws Exception {
        Load.run(
                field.rest()::connect,
                1,
                pace.warmUp(),
                (client, random) -> client.run(Tpch.query(1 + random.nextInt(Tpch.QUERIES))));
        List<double[]> times = new ArrayList<>();
        for (int number = 1; number <= Tpch.QUERIES; number++) {
            String query = Tpch.query(number);
            times.add(board.measure(
                    "TPC-H query " + number, i -> timed(() -> clients.get(i).run(query))));
        }
        board.printMean("TPC-H, geometric mean", times);
    }

    void export() throws Exception {
        board.measure(
                "sorted export of lineitem",
                i -> timed(() -> clients.get(i).export("SELECT * FROM lineitem ORDER BY l_orderkey, l_linenumber")));
    }

    void load() throws Exception {
        fill("CSV load of lineitem", client -> client.load("copied", file(TpchTable.LINEITEM)));
    }

    void insert() throws Exception {
        fill("colocated INSERT ... SELECT", client -> client.run("INSERT INTO copied SELECT * FROM lineitem"));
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

    @Override
    public void close() throws SQLException {
        for (Client client : clients) {
            client.close();
        }
    }
}
