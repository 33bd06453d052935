package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that an oracle file cannot hold: those with parameters, and very long or deep ones. */
class QueryTextIT {
    private static final Pattern MARKED = Pattern.compile("«(.*?)»");

    private static HowdahSession howdah;
    private static OracleDatabase database;
    private static PostgresSession oracle;

    @BeforeAll
    static void create() throws Exception {
        howdah = TestCluster.shared().sessionInNewSchema();
        database = OracleDatabase.create();
        oracle = database.connect();
        String table = "CREATE TABLE t (k int, a int, s text)";
        String rows = "INSERT INTO t SELECT g, g % 7, 's' || g FROM generate_series(1, 30) g";
        howdah.run(table + " DISTRIBUTED BY (k)");
        howdah.run(rows);
        oracle.run(table + "; " + rows);
    }

    @AfterAll
    static void drop() {
        oracle.close();
        database.close();
        howdah.close();
    }

    /** Howdah gets each marked value as a parameter, and the oracle gets it as a literal. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT «x», «1»::int + a, s || «?» FROM t WHERE k = «3»",
                "SELECT k FROM t WHERE k = ANY («{1,2,9}») OR s IN («s4», «s5») OR s LIKE «s2_»",
                "SELECT k FROM t WHERE k = ANY («{7}»::bigint[])",
                "SELECT k FROM t ORDER BY a * «-1», k LIMIT «4» OFFSET «2»",
                "SELECT a FROM t ORDER BY a FETCH FIRST «2» ROWS WITH TIES",
                "SELECT a % «2», «c»::text, count(*) FILTER (WHERE k > «4») FROM t GROUP BY 1, 2 HAVING sum(k) > «9»",
                "SELECT «c»::text, count(DISTINCT s), string_agg(DISTINCT s, «,») FROM t GROUP BY ROLLUP (1)",
                "SELECT percentile_cont(«0.3»::float8) WITHIN GROUP (ORDER BY k), avg(a + «1») FROM t",
                "SELECT k, sum(a) OVER (ORDER BY k ROWS «2» PRECEDING), lag(a, «2») OVER (ORDER BY k) FROM t",
                "SELECT count(*) FROM t TABLESAMPLE BERNOULLI («100») REPEATABLE («1»)",
                "SELECT * FROM generate_series(«1»::int, «3») g JOIN unnest(«{1,3}»::int[]) u ON u = g JOIN t ON a = u",
                "SELECT * FROM (VALUES («1»::int, «a»), («2», «b»)) v(k, x) LEFT JOIN t USING (k)",
                "SELECT s FROM t UNION SELECT «other» EXCEPT SELECT «s1»",
                "SELECT («{5,6}»::int[])[a], CASE WHEN «true» THEN a END, s COLLATE \"C\" < «s2» FROM t",
                "WITH RECURSIVE r(n) AS (SELECT «8»::int UNION SELECT a FROM r JOIN t ON k = n + «1») TABLE r",
                "SELECT x.k FROM t x JOIN t y ON x.a = y.k + «1» WHERE EXISTS (SELECT FROM t WHERE a = x.k - «2»)",
                "SELECT count(*) FROM t WHERE «now»::timestamptz = now() AND «t»::regclass = tableoid",
                "SELECT jsonb_build_object(«a»::text, a) -> «a», «1 day»::interval * k, «abc»::varchar(2) FROM t"
            })
    void takesParameters(String marked) {
        List<String> values = new ArrayList<>();
        String sql = MARKED.matcher(marked).replaceAll(found -> {
            values.add(found.group(1));
            return Matcher.quoteReplacement("$" + values.size());
        });
        Answer wanted = oracle.run(MARKED.matcher(marked).replaceAll("'$1'"));

        assertThat(howdah.attempt(sql, values).differenceFrom(wanted, false)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource
    void plansLargeStatements(String sql) {
        assertThat(howdah.attempt(sql).differenceFrom(oracle.run(sql), false)).isEmpty();
    }

    static Stream<Named<String>> plansLargeStatements() {
        return Stream.of(
                named("IN list", "SELECT k FROM t WHERE k IN (" + list(50_000, ",", i -> "" + 3 * i) + ")"),
                named("5 MB literal", "SELECT count(*) FROM t WHERE s < 's2" + "x".repeat(5_000_000) + "'"),
                named(
                        "VALUES",
                        "SELECT s FROM t JOIN (VALUES " + list(10_000, ",", i -> "(" + i + ")") + ") v(k) USING (k)"),
                named("OR", "SELECT k FROM t WHERE " + list(3000, " OR ", i -> "k = " + i + " AND a = " + i % 3)),
                named("AND", "SELECT k FROM t WHERE " + list(3000, " AND ", i -> "k <> " + 2 * i)),
                named("sum", "SELECT " + list(300, " + ", i -> "a") + " FROM t GROUP BY a"),
                named("aggregates", "SELECT " + list(500, ",", i -> "sum(k + " + i + ")") + " FROM t GROUP BY a"),
                named("UNION ALL", list(300, " UNION ALL ", i -> "SELECT a FROM t WHERE k = " + i)),
                named("UNION", list(30, " UNION ", i -> "SELECT a + " + i + " FROM t")),
                named(
                        "joins",
                        "SELECT t0.k FROM t t0 "
                                + list(20, " ", i -> "JOIN t t" + (i + 1) + " ON t" + (i + 1) + ".k = t" + i + ".a")),
                named("subqueries", nest(100, "SELECT k, a FROM (%s) x WHERE a > 0", "SELECT k, a FROM t")),
                named("groups", nest(25, "SELECT a AS k, max(k) AS a FROM (%s) x GROUP BY 1", "SELECT k, a FROM t")),
                named("IN", nest(25, "SELECT a FROM t WHERE k IN (%s)", "SELECT a FROM t")),
                named(
                        "aggregated subqueries",
                        nest(
                                18,
                                "SELECT a, mode() WITHIN GROUP (ORDER BY (SELECT count(*) FROM (%s) x)) FROM t GROUP BY a",
                                "SELECT a FROM t")),
                named(
                        "CTEs",
                        "WITH c0 AS (TABLE t), "
                                + list(
                                        30,
                                        ",",
                                        i -> "c%d AS (SELECT x.* FROM c%d x JOIN c%2$d USING (k))".formatted(i + 1, i))
                                + " SELECT a, count(*) FROM c30 GROUP BY a"));
    }

    private static String list(int count, String separator, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
    }

    private static String nest(int depth, String outer, String innermost) {
        return depth == 0 ? innermost : outer.formatted(nest(depth - 1, outer, innermost));
    }
}
