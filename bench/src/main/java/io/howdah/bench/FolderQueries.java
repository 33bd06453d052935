package io.howdah.bench;

import io.howdah.bench.Contender.Client;
import io.howdah.bench.Scoreboard.Trial;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Times the user's own queries, one in each file of a folder, on the tables of TPC-DS. */
final class FolderQueries {
    private static final String CANCELLED = "57014";

    private final Map<String, String> queries = new LinkedHashMap<>();
    private final Duration limit;
    private final List<String> remarks = new ArrayList<>();

    FolderQueries(Path folder, Duration limit) throws IOException {
        this.limit = limit;
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path file : files.filter(each -> each.toString().endsWith(".sql"))
                        .sorted()
                        .toList()) {
                    queries.put(file.getFileName().toString(), Files.readString(file));
                }
            }
        }
        if (queries.isEmpty()) {
            throw new Failure(folder + " is not a folder with .sql files");
        }
    }

    void run(Field field, TpcdsTables tables, Pace pace, Consumer<String> out) throws Exception {
        List<Contender> contenders = field.overRest();
        List<Client> clients = new ArrayList<>();
        try {
            for (Contender contender : contenders) {
                clients.add(contender.connect());
                tables.load(clients.getLast(), contender.engine().distributes());
                clients.getLast().run("SET statement_timeout = " + limit.toMillis());
            }
            Scoreboard board = new Scoreboard("One client's time, ms", contenders, pace, out);
            List<double[]> times = new ArrayList<>();
            for (String name : queries.keySet()) {
                times.add(measure(name, board, contenders, clients));
            }
            board.printMean("geometric mean", times);
            remarks.forEach(out);
        } finally {
            for (Client client : clients) {
                client.close();
            }
        }
    }

    /** Rows that tie may come in any order, and a LIMIT may then pick others. So a difference does not end the run. */
    private double[] measure(String name, Scoreboard board, List<Contender> contenders, List<Client> clients)
            throws Exception {
        Map<Integer, List<String>> answers = new HashMap<>();
        List<Integer> stopped = new ArrayList<>();
        double[] times = board.measure(name, i -> {
            try {
                if (!stopped.contains(i)) {
                    Trial trial = Scoreboard.timed(() -> clients.get(i).run(queries.getOrDefault(name, "")));
                    answers.put(
                            i,
                            ((List<?>) trial.answer())
                                    .stream().map(String::valueOf).sorted().toList());
                    return new Trial(trial.score(), name);
                }
            } catch (SQLException | ApiError e) {
                if (!CANCELLED.equals(e instanceof ApiError api ? api.sqlState() : ((SQLException) e).getSQLState())) {
                    throw e;
                }
                stopped.add(i);
                remarks.add(name + ": " + contenders.get(i).name() + " was stopped, and its time is the limit");
            }
            return new Trial((double) limit.toMillis(), name);
        });
        answers.forEach((i, rows) -> {
            if (!rows.equals(answers.getOrDefault(0, rows))) {
                remarks.add(name + ": " + contenders.get(i).name() + " gave other rows than PostgreSQL");
            }
        });
        return times;
    }
}
