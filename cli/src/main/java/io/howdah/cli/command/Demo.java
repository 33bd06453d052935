package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.SqlSession;
import io.howdah.cli.terminal.TablePrinter;
import io.howdah.cli.tpch.Tpch;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** Loads a small TPC-H into the schema {@code tpch}, unless there is one, and shows a distributed query. */
final class Demo {
    private static final double SCALE = 0.01;

    private static final String QUERY = """
            SELECT n_name AS nation, count(*) AS items, sum(l_extendedprice) AS revenue
            FROM tpch.orders
              JOIN tpch.lineitem ON l_orderkey = o_orderkey
              JOIN tpch.supplier ON s_suppkey = l_suppkey
              JOIN tpch.nation ON n_nationkey = s_nationkey
            WHERE o_orderpriority = '1-URGENT'
            GROUP BY nation ORDER BY revenue DESC LIMIT 5;
            """;

    private Demo() {}

    static void run(ApiClient api) {
        try (SqlSession session = SqlSession.open(api)) {
            if (session.run("SELECT 1 FROM pg_namespace WHERE nspname = 'tpch'").rowCount() == 0) {
                load(session);
            }
            System.out.println("\n" + QUERY);
            TablePrinter table = new TablePrinter(System.out::print);
            SqlSession.Summary summary = session.run(QUERY, List.of(), table);
            table.finish(summary.rowCount(), summary.commandTag());
            JsonNode stats = summary.stats();
            System.out.printf(
                    "Workers that took part: %d. Rows that they sent to the coordinator: %d.%n%n",
                    stats.required("workers").asLong(),
                    stats.required("rowsToCoordinator").asLong());
        }
    }

    /** The schema gets its name last, so that an interrupted load is done again. */
    private static void load(SqlSession session) {
        System.err.println("Loading TPC-H at scale " + SCALE + " into the schema tpch");
        session.run("DROP SCHEMA IF EXISTS tpch_unfinished_demo CASCADE");
        session.run("CREATE SCHEMA tpch_unfinished_demo");
        session.run("SET search_path = tpch_unfinished_demo");
        Tpch.load(
                session,
                SCALE,
                (table, rows) -> System.err.printf(Locale.ROOT, "  %-9s %,7d rows%n", table.tableName(), rows));
        session.run("RESET search_path");
        session.run("ALTER SCHEMA tpch_unfinished_demo RENAME TO tpch");
    }
}
