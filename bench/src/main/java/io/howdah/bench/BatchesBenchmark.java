package io.howdah.bench;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.SqlSession;
import io.howdah.cli.os.Failure;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** An INSERT ... SELECT that calls a CPU-heavy function on batches, on the catalog and then shard by shard. */
public final class BatchesBenchmark {
    private static final int ROUNDS = 3;

    private static final String SET_UP = """
            CREATE TABLE texts (id int PRIMARY KEY, body text) DISTRIBUTED BY (id);
            CREATE TABLE scores (id int, score bigint) DISTRIBUTED BY (id);
            CREATE FUNCTION score(bodies text[]) RETURNS bigint[] LANGUAGE sql IMMUTABLE RETURN ARRAY(
              SELECT (SELECT sum(hashtext(md5(body || step))) FROM generate_series(1, 500) step)
              FROM unnest(bodies) WITH ORDINALITY each (body, position) ORDER BY position)
            """;

    private static final String INSERT = """
            INSERT INTO scores
            SELECT unnest(array_agg(id ORDER BY id)), unnest(score(array_agg(body ORDER BY id)))
            FROM (SELECT id, body, (row_number() OVER () - 1) / 100 AS batch FROM texts) numbered GROUP BY batch
            """;

    private BatchesBenchmark() {}

    public static void run(ApiClient api, int rows, Consumer<String> out) {
        try (Workbench bench = Workbench.open(api)) {
            SqlSession session = bench.session();
            session.run(SET_UP);
            session.run(
                    "INSERT INTO texts SELECT g, md5(g::text) FROM generate_series(1, $1::int) g",
                    List.of(rows),
                    row -> {});
            session.run("ANALYZE texts");
            double[] off = new double[ROUNDS];
            double[] on = new double[ROUNDS];
            Set<String> checksums = new HashSet<>();
            for (int round = 0; round < ROUNDS; round++) {
                off[round] = insert(bench, false, checksums);
                on[round] = insert(bench, true, checksums);
            }
            if (checksums.size() > 1) {
                throw new Failure("the two plans stored different rows");
            }
            out.accept(String.format(Locale.ROOT, "%-28s%12s%12s%12s", rows + " rows", "off", "on", "off/on"));
            out.accept(String.format(
                    Locale.ROOT,
                    "%-28s%12.1f%12.1f%11.2f×",
                    "median of " + ROUNDS + ", ms",
                    median(off),
                    median(on),
                    median(off) / median(on)));
        }
    }

    /** Returns the milliseconds that it took, and adds a checksum of what it stored. */
    private static double insert(Workbench bench, boolean shardByShard, Set<String> checksums) {
        SqlSession session = bench.session();
        session.run("TRUNCATE scores; SET howdah.allow_unsafe_insert_select_pushdown = " + shardByShard);
        long start = System.nanoTime();
        session.run(INSERT);
        double millis = (System.nanoTime() - start) / 1e6;
        checksums.add(bench.value("SELECT sum(id::numeric * score) FROM scores"));
        return millis;
    }

    private static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}
