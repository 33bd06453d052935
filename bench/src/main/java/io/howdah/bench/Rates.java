package io.howdah.bench;

import io.howdah.bench.Contender.Client;
import io.howdah.bench.Scoreboard.Trial;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** How many short transactions a second many clients get, on the tables of {@code short.sql}. */
final class Rates {
    private static final int MANY = 64;

    /** @param check a query whose answer no number of runs may change */
    private record Work(String script, String check) {}

    private static final Work LOOKUP = new Work("""
            \\set id random(1, ${rows})
            SELECT * FROM accounts WHERE id = :id;
            """, "SELECT count(*) FROM accounts");
    private static final String BALANCED =
            "SELECT (SELECT sum(balance) FROM accounts) - (SELECT coalesce(sum(amount), 0) FROM entries)";
    private static final Work TENANT = new Work("""
            \\set id random(1, ${rows})
            \\set amount random(1, 100)
            BEGIN;
            UPDATE accounts SET balance = balance + :amount WHERE id = :id;
            SELECT balance FROM accounts WHERE id = :id;
            INSERT INTO entries VALUES (:id, :amount);
            COMMIT;
            """, BALANCED);

    /** The lower id comes first, which rules deadlocks out. */
    private static final Work TRANSFER = new Work("""
            \\set one random(1, ${rows})
            \\set other random(1, ${rows})
            \\set payer least(:one, :other)
            \\set payee greatest(:one, :other)
            BEGIN;
            UPDATE accounts SET balance = balance - 1 WHERE id = :payer;
            UPDATE accounts SET balance = balance + 1 WHERE id = :payee;
            COMMIT;
            """, BALANCED);

    private record Row(String label, Work work, String protocol, int clients) {}

    private static final Row LOOKUPS = new Row("key lookups", LOOKUP, "prepared", Pace.CLIENTS);
    private static final Row MANY_LOOKUPS = new Row("key lookups", LOOKUP, "prepared", MANY);
    private static final Row LITERALS = new Row("key lookups with literals", LOOKUP, "simple", Pace.CLIENTS);
    private static final Row TENANTS = new Row("one tenant's transactions", TENANT, "prepared", Pace.CLIENTS);
    private static final Row TRANSFERS = new Row("transfers", TRANSFER, "prepared", Pace.CLIENTS);

    private final Field field;
    private final long rows;
    private final Pace pace;
    private final Consumer<String> out;

    Rates(Field field, long rows, Pace pace, Consumer<String> out) {
        this.field = field;
        this.rows = rows;
        this.pace = pace;
        this.out = out;
    }

    void overTheWire(Pgbench pgbench) throws Exception {
        pace.warmUp(() -> {
            for (Row row : List.of(LOOKUPS, LITERALS, TENANTS, TRANSFERS)) {
                rate(pgbench, field.wire(), row);
            }
        });
        Scoreboard board = new Scoreboard("A second, by pgbench", field.overTheWire(), pace, out);
        double[] prepared = measure(board, pgbench, LOOKUPS);
        board.printShares("  of the prepared rate", measure(board, pgbench, LITERALS), prepared);
        for (Row row : List.of(MANY_LOOKUPS, TENANTS, TRANSFERS)) {
            measure(board, pgbench, row);
        }
    }

    void inACrowd(Pgbench pgbench, int clients) throws Exception {
        pace.warmUp(() -> rate(pgbench, field.wire(), MANY_LOOKUPS));
        Scoreboard board = new Scoreboard("A second, by pgbench", field.overTheWire(), pace, out);
        double[] many = measure(board, pgbench, MANY_LOOKUPS);
        try {
            double[] crowd = measure(board, pgbench, new Row(LOOKUPS.label(), LOOKUP, LOOKUPS.protocol(), clients));
            board.printShares("  of " + MANY + " clients' rate", crowd, many);
        } catch (Pgbench.TooManyClients refused) {
            out.accept(refused.getMessage() + " Raise its limit (howdah.limits.sessions), or lower --crowd.");
        }
    }

    private double[] measure(Scoreboard board, Pgbench pgbench, Row row) throws Exception {
        return board.measure(row.label() + ", " + row.clients() + " clients", i -> {
            WireContender contender = field.overTheWire().get(i);
            return new Trial(rate(pgbench, contender, row), check(contender, row.work()));
        });
    }

    private double rate(Pgbench pgbench, WireContender contender, Row row) throws IOException, InterruptedException {
        String script = row.work().script().replace("${rows}", Long.toString(rows));
        return pgbench.rate(contender, script, row.protocol(), row.clients(), pace.round());
    }

    void overRest() throws Exception {
        pace.warmUp(() -> {
            Load.run(field.rest()::connect, Pace.CLIENTS, pace.round(), this::lookUp);
            Load.run(field.rest()::connect, Pace.CLIENTS, pace.round(), this::transfer);
        });
        Scoreboard board = new Scoreboard("A second, by Java", field.overRest(), pace, out);
        measure(board, LOOKUPS, this::lookUp);
        Metrics before = Metrics.read(field.rest().api());
        measure(board, TRANSFERS, this::transfer);
        Metrics after = Metrics.read(field.rest().api());
        double all = after.since(before, "howdah_statement_duration_seconds_sum");
        board.printShare(
                "  of their time, entering the commit gate", after.since(before, "howdah_gate_wait_seconds_sum") / all);
        board.printShare(
                "  of their time, committing inside it", after.since(before, "howdah_gate_hold_seconds_sum") / all);
    }

    private void measure(Scoreboard board, Row row, Load.Operation<Client> operation) throws Exception {
        board.measure(row.label() + ", " + row.clients() + " clients", i -> {
            Contender contender = field.overRest().get(i);
            return new Trial(
                    Load.run(contender::connect, row.clients(), pace.round(), operation), check(contender, row.work()));
        });
    }

    private void lookUp(Client client, SplittableRandom random) throws IOException, SQLException {
        if (client.count("SELECT * FROM accounts WHERE id = $1", 1 + random.nextLong(rows)) != 1) {
            throw new Failure("a lookup did not find its row");
        }
    }

    private void transfer(Client client, SplittableRandom random) throws IOException, SQLException {
        long[] ids = random.longs(2, 1, rows + 1).sorted().toArray();
        client.batch(
                "UPDATE accounts SET balance = balance + $1 WHERE id = $2",
                List.of(List.of(-1, ids[0]), List.of(1, ids[1])));
    }

    private static Object check(Contender contender, Work work) throws IOException, SQLException {
        try (Client client = contender.connect()) {
            return client.run(work.check());
        }
    }
}
