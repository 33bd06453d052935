package io.howdah.e2e.foreign;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Prints the bytes that cross the links to three segments, beside the size of their tables. No figure depends on speed. */
class PushdownIT {
    private static final int ROWS_PER_SEGMENT = 100_000;
    private static final String JOIN =
            "SELECT title, sum(amount) FROM sales s JOIN shops h ON h.shop = s.shop%s GROUP BY 1";

    /** @param mostPercent of what reading both tables whole receives */
    private record Case(String name, double mostPercent, String sql) {}

    private static final List<Case> CASES = List.of(
            new Case("filter", 1, "SELECT id, amount FROM sales WHERE shop = 3"),
            new Case("top 10", 0.1, "SELECT * FROM sales ORDER BY amount DESC LIMIT 10"),
            new Case("aggregate", 0.1, "SELECT count(*), avg(amount), stddev(amount) FROM sales"),
            new Case("100 groups", 0.1, "SELECT shop, avg(amount) FROM sales GROUP BY shop"),
            new Case(
                    "join on gp_foreign_server", 0.1, JOIN.formatted(" AND h.gp_foreign_server = s.gp_foreign_server")),
            new Case("subquery's value", 0.1, "SELECT * FROM sales WHERE amount = (SELECT max(amount) FROM sales)"),
            new Case("join with two rows", 0.1, "SELECT * FROM (VALUES (1), (2)) v(id) JOIN sales USING (id)"),
            new Case("ILIKE", 0.1, "SELECT id FROM sales WHERE note ILIKE 'ABC%'"),
            new Case("join across segments", 35, JOIN.formatted("")));

    @Test
    void segmentsSendLittleOfTheirTables() throws Exception {
        try (HowdahSession howdah = TestCluster.shared().sessionInNewSchema();
                Segment east = Segment.define(howdah, "east");
                Segment west = Segment.define(howdah, "west");
                Segment north = Segment.define(howdah, "north")) {
            List<Segment> segments = List.of(east, west, north);
            long stored = 0;
            for (Segment segment : segments) {
                // Each figure then has its logins, and nothing crosses between statements.
                howdah.run("ALTER SERVER " + segment.server() + " OPTIONS (keep_connections 'off')");
                stored += Long.parseLong(
                        segment.run("""
                        CREATE TABLE sales AS SELECT g id, g %% 100 shop, (g * 1.5)::numeric(9,2) amount, date '2026-01-01' + g %% 365 sold, md5(g::text) note
                        FROM generate_series(1, %d) g;
                        CREATE TABLE shops AS SELECT g shop, 'shop ' || g title FROM generate_series(0, 99) g;
                        SELECT pg_relation_size('sales') + pg_relation_size('shops')
                        """.formatted(ROWS_PER_SEGMENT)).value());
            }
            Segment.createTable("sales", "id int, shop int, amount numeric(9,2), sold date, note text", segments);
            Segment.createTable("shops", "shop int, title text", segments);

            howdah.run("TABLE sales; TABLE shops");
            long whole = received(segments);
            System.out.printf(
                    Locale.ROOT,
                    "%-28s %,12d bytes%n%-28s %,12d bytes%n",
                    "on the segments' disks",
                    stored,
                    "both tables, read whole",
                    whole);
            for (Case each : CASES) {
                long rows = howdah.run(each.sql()).stat("rowsFromSegments");
                long bytes = received(segments);
                double percent = 100.0 * bytes / whole;
                System.out.printf(
                        Locale.ROOT, "%-28s %,12d bytes %7.3f%% %,9d rows%n", each.name(), bytes, percent, rows);
                assertThat(percent).as(each.name()).isLessThan(each.mostPercent());
            }

            List<String> plan = howdah.run("EXPLAIN " + CASES.getFirst().sql()).firstColumn();
            for (Segment segment : segments) {
                assertThat(plan)
                        .anySatisfy(line -> assertThat(line)
                                .contains(
                                        "SQL on " + segment.server(),
                                        "FROM \"public\".\"sales\"",
                                        "\"shop\" = ('3'::integer)"));
            }
            assertThat(received(segments)).as("bytes for an EXPLAIN").isZero();
        }
    }

    private static long received(List<Segment> segments) {
        return segments.stream()
                .mapToLong(segment -> segment.relay().takeReceived())
                .sum();
    }
}
