package io.howdah.bench;

import io.howdah.bench.Scoreboard.Trial;
import io.howdah.cli.os.Failure;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * A workload derived from TPC-C, the Transaction Processing Performance Council's order-entry benchmark, with tables
 * distributed by warehouse. Its terminals do not pause, so no result is comparable to a published one.
 */
final class Tpcc {
    /** @param customers in each district, which also starts with that many orders */
    record Size(int warehouses, int items, int customers) {
        /** {@code share} is of the specification's rows in a warehouse. */
        static Size of(int warehouses, double share) {
            return new Size(warehouses, (int) Math.round(100_000 * share), (int) Math.round(3000 * share));
        }

        long firstOrders() {
            return 10L * warehouses * customers;
        }
    }

    private final Field field;
    private final Size size;
    private final Pace pace;
    private final Map<WireContender, LongAdder> newOrders = new HashMap<>();

    Tpcc(Field field, Size size, Pace pace) {
        this.field = field;
        this.size = size;
        this.pace = pace;
    }

    void run(Consumer<String> out) throws Exception {
        Map<String, Object> values = Map.of(
                "warehouses", size.warehouses(),
                "items", size.items(),
                "customers", size.customers(),
                "delivered", size.customers() * 7 / 10,
                "syllables", String.join(" ", TpccInput.SYLLABLES),
                "name constant", TpccInput.LOAD_NAME_CONSTANT);
        field.runOnEach(Script.read("tpcc.sql", values));
        field.runOnEach(Script.read("tpcc-procedures.sql", values));
        List<WireContender> contenders = field.overTheWire();
        Scoreboard board = new Scoreboard("A second, by Java", contenders, pace, out);
        for (TpccTerminal.Style style : TpccTerminal.Style.values()) {
            pace.warmUp(() -> rate(field.wire(), style));
            board.measure("TPC-C as " + style.name().toLowerCase(Locale.ROOT) + ", " + Pace.CLIENTS + " clients", i -> {
                WireContender contender = contenders.get(i);
                return new Trial(rate(contender, style), lostOrders(contender));
            });
        }
        List<String> conditions = Script.read("tpcc-conditions.sql", values).statements();
        for (WireContender contender : contenders) {
            check(contender, conditions);
        }
        out.accept("  its " + conditions.size() + " consistency conditions hold");
    }

    private double rate(WireContender contender, TpccTerminal.Style style) throws Exception {
        AtomicInteger terminals = new AtomicInteger();
        LongAdder placed = newOrders(contender);
        return Load.run(
                () -> new TpccTerminal(
                        contender.connect(), new TpccInput(size, terminals.getAndIncrement()), style, placed),
                Pace.CLIENTS,
                pace.round(),
                (terminal, random) -> terminal.runOne());
    }

    private LongAdder newOrders(WireContender contender) {
        return newOrders.computeIfAbsent(contender, first -> new LongAdder());
    }

    /** How many more orders the terminals saw commit than the database has. */
    private long lostOrders(WireContender contender) throws SQLException {
        try (JdbcClient client = contender.connect()) {
            return size.firstOrders() + newOrders(contender).sum() - count(client, "SELECT count(*) FROM orders");
        }
    }

    private static void check(WireContender contender, List<String> conditions) throws SQLException {
        try (JdbcClient client = contender.connect()) {
            for (int i = 0; i < conditions.size(); i++) {
                long broken = count(client, conditions.get(i));
                if (broken != 0) {
                    throw new Failure(broken + " rows of " + contender.name() + " break TPC-C's consistency condition "
                            + (i + 1));
                }
            }
        }
    }

    private static long count(JdbcClient client, String query) throws SQLException {
        return Long.parseLong(String.valueOf(client.run(query).getFirst().getFirst()));
    }
}
