package io.howdah.bench;

import io.howdah.bench.Contender.Client;
import io.howdah.bench.Scoreboard.Trial;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How long one client waits for each kind of short statement, on the tables of {@code short.sql}. */
final class Latencies {
    /** Returns a count of rows, which is the same each time. */
    private interface Call {
        long run(Contender contender, Client client) throws IOException, SQLException;
    }

    private record Row(String label, Call call) {}

    private static final int LIST = 10;
    private static final List<String> REGIONS = List.of("north", "east", "south", "west");
    private static final List<String> MIGRATION = List.of(
            "CREATE TABLE %s (tenant bigint, id bigint, PRIMARY KEY (tenant, id))",
            "SELECT create_distributed_table('%s', 'tenant')",
            "ALTER TABLE %s ADD COLUMN name text",
            "ALTER TABLE %s ALTER COLUMN name SET DEFAULT ''",
            "CREATE INDEX ON %s (name)",
            "DROP TABLE %s");

    private final Field field;
    private final long rows;
    private final Pace pace;
    private final SplittableRandom random = new SplittableRandom();
    private long novelty;

    Latencies(Field field, long rows, Pace pace) {
        this.field = field;
        this.rows = rows;
        this.pace = pace;
    }

    private List<Row> rows() {
        String values =
                IntStream.range(0, LIST).mapToObj(i -> "($" + (i + 1) + ", 0)").collect(Collectors.joining(", "));
        return List.of(
                prepared("SELECT 1", "SELECT 1", List::of),
                prepared(
                        "a lookup by an integer key",
                        "SELECT * FROM accounts WHERE id = $1",
                        () -> List.of(upTo(rows))),
                prepared(
                        "a lookup by a date key",
                        "SELECT * FROM days WHERE day = $1",
                        () -> List.of(LocalDate.ofEpochDay(upTo(1000)))),
                prepared(
                        "a lookup by a numeric key",
                        "SELECT * FROM prices WHERE price = $1",
                        () -> List.of(BigDecimal.valueOf(upTo(1000), 2))),
                prepared(
                        "a lookup by an enum key",
                        "SELECT * FROM regions WHERE region = $1",
                        () -> List.of(REGIONS.get(random.nextInt(REGIONS.size())))),
                prepared(
                        "a lookup by key = ANY($1), of 3 keys",
                        "SELECT * FROM accounts WHERE id = ANY($1)",
                        () -> List.of(
                                random.longs(1, rows + 1).distinct().limit(3).toArray())),
                prepared(
                        "one tenant's join of 200 rows",
                        "SELECT t.id, t.state, p.name FROM tasks t"
                                + " JOIN projects p ON p.tenant = t.tenant AND p.id = t.project WHERE t.tenant = $1",
                        () -> List.of(upTo(rows / 200))),
                prepared("an UPDATE by key", "UPDATE tasks SET edits = edits + 1 WHERE tenant = $1 AND id = $2", () -> {
                    long id = upTo(rows);
                    return List.of(1 + (id - 1) / 200, id);
                }),
                prepared(
                        "an INSERT with a serial id and RETURNING",
                        "INSERT INTO events (tenant, note) VALUES ($1, 'opened') RETURNING id",
                        () -> List.of(upTo(rows))),
                prepared(
                        "an indexed lookup without the key",
                        "SELECT * FROM tasks WHERE id = $1",
                        () -> List.of(upTo(rows))),
                prepared(
                        "an indexed, grouped count without the key",
                        "SELECT state, count(*) FROM tasks WHERE owner = $1 GROUP BY state",
                        () -> List.of(upTo(rows / 20))),
                prepared(
                        "an UPDATE of one row without the key",
                        "UPDATE tasks SET edits = edits + 1 WHERE id = $1",
                        () -> List.of(upTo(rows))),
                prepared(
                        "an INSERT of " + LIST + " rows",
                        "INSERT INTO entries VALUES " + values,
                        () -> random.longs(LIST, 1, rows + 1).boxed().toList()),
                new Row(
                        "a batch of " + LIST + " INSERTs",
                        (contender, client) -> client.batch(
                                "INSERT INTO entries VALUES ($1, 0)",
                                random.longs(LIST, 1, rows + 1)
                                        .mapToObj(List::<Object>of)
                                        .toList())),
                prepared(
                        "an upsert",
                        "INSERT INTO counters VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET hits = counters.hits + 1",
                        () -> List.of(upTo(1000))),
                prepared(
                        "an UPDATE of a reference table",
                        "UPDATE tariffs SET changes = changes + 1 WHERE id = $1",
                        () -> List.of(upTo(100))),
                new Row("a new connection, and SELECT 1", (contender, client) -> {
                    try (Client another = contender.connect()) {
                        return another.count("SELECT 1");
                    }
                }),
                new Row(
                        "a lookup that has never been seen",
                        (contender, client) -> client.run(
                                        "SELECT balance AS b" + novelty++ + " FROM accounts WHERE id = " + upTo(rows))
                                .size()));
    }

    private static Row prepared(String label, String sql, Supplier<List<?>> arguments) {
        return new Row(
                label, (contender, client) -> client.count(sql, arguments.get().toArray()));
    }

    private long upTo(long last) {
        return 1 + random.nextLong(last);
    }

    void run(Consumer<String> out) throws Exception {
        pace.warmUp(() -> {
            for (Row row : rows()) {
                time(field.wire(), row);
                time(field.rest(), row);
            }
        });
        List<Contender> contenders = field.throughBothDoors();
        Scoreboard board = new Scoreboard("One client's median, µs", contenders, pace, out);
        for (Row row : rows()) {
            board.measure(row.label(), i -> time(contenders.get(i), row));
        }
        long tables = Math.clamp(rows / 1000, 1, 20);
        board.measure(
                "a migration of " + tables * (MIGRATION.size() - 1) + " DDL statements, ms",
                i -> migrate(contenders.get(i), tables));
    }

    /** One client needs less time than many to give a steady figure. */
    private Trial time(Contender contender, Row row) throws IOException, SQLException {
        List<Long> times = new ArrayList<>();
        Set<Long> counts = new HashSet<>();
        try (Client client = contender.connect()) {
            long start = System.nanoTime();
            do {
                long before = System.nanoTime();
                counts.add(row.call().run(contender, client));
                times.add(System.nanoTime() - before);
            } while (System.nanoTime() - start < pace.round().toNanos() / 10);
        }
        Collections.sort(times);
        return new Trial(times.get(times.size() / 2) / 1e3, counts);
    }

    private static Trial migrate(Contender contender, long tables) throws Exception {
        List<String> statements = new ArrayList<>(List.of("BEGIN"));
        for (long table = 0; table < tables; table++) {
            for (String statement : MIGRATION) {
                statements.add(statement.replace("%s", "migrated_" + table));
            }
        }
        statements.add("COMMIT");
        try (Client client = contender.connect()) {
            return Scoreboard.timed(() -> {
                new Script(statements).runOn(contender.engine(), client);
                return client.run("SELECT to_regclass('migrated_0')");
            });
        }
    }
}
