package io.howdah.e2e.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ApiClient;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which statements are planned anew. {@code lists.sql} and {@code kept-plans.sql} check the answers. */
class PlanCacheIT {
    private static final String LOOKUP = "SELECT v FROM t WHERE k = 1";

    private TestCluster cluster;
    private HowdahSession session;

    @BeforeEach
    void open() throws Exception {
        cluster = TestCluster.shared();
        session = cluster.sessionInNewSchema();
        session.run("CREATE TABLE t (k bigint PRIMARY KEY, v varchar(9), id serial) DISTRIBUTED BY (k)");
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void listsOfAnyLengthShareAPlan() throws Exception {
        long before = plansMade();
        for (int length = 2; length <= 2000; length *= 10) {
            int first = 10 * length;
            Object[] keys = IntStream.range(0, length).mapToObj(i -> -first - i).toArray();
            session.run("INSERT INTO t VALUES " + list(length, i -> "(" + (first + i) + ", 'not now', DEFAULT)"));
            session.run("INSERT INTO t (k) VALUES " + list(length, i -> "($" + (i + 1) + ")"), keys);

            assertThat(session.run("SELECT count(*) FROM t WHERE k IN (" + list(length, i -> "" + (first + i)) + ")")
                            .value())
                    .isEqualTo("" + length);
            assertThat(session.run("SELECT count(*) FROM t WHERE k IN (" + list(length, i -> "$" + (i + 1)) + ")", keys)
                            .value())
                    .isEqualTo("" + length);
        }

        assertThat(plansMade() - before).isEqualTo(4);
    }

    @Test
    void aPlanOutlivesDdlOnOtherTables() throws Exception {
        session.run("INSERT INTO t VALUES (1, 'one')");
        session.run(LOOKUP);
        for (String ddl : List.of(
                "CREATE TABLE other (k bigint PRIMARY KEY, id serial) DISTRIBUTED BY (k)",
                "ALTER TABLE other ADD COLUMN v text",
                "CREATE INDEX ON other (v)",
                "CREATE VIEW seen AS TABLE other",
                "DROP TABLE other CASCADE")) {
            session.run(ddl);
            assertThat(plansMadeBy(LOOKUP)).as(ddl).isZero();
        }

        session.run("ALTER TABLE t ALTER v TYPE text");
        assertThat(plansMadeBy(LOOKUP)).isOne();
    }

    /** The least of several counts, since the coordinator's own chores take an id now and then. */
    @Test
    void aMissTakesOneTransactionIdOfTheCatalog() {
        try (PostgresSession catalog = cluster.connect("catalog")) {
            LongSupplier nextId = () ->
                    Long.parseLong(catalog.run("SELECT pg_current_xact_id()").value());
            IntToLongFunction idsOfMiss = i -> {
                long before = nextId.getAsLong();
                session.run("SELECT v AS v" + i + ", avg(id), now() FROM t GROUP BY 1 ORDER BY 2");
                return nextId.getAsLong() - before - 1;
            };

            assertThat(IntStream.range(0, 10).mapToLong(idsOfMiss).min()).hasValue(1);
        }
    }

    @Test
    void aMissLeavesABlockWithNoTransactionIdOnTheCatalog() {
        session.run("BEGIN");
        session.run("SELECT v, now() FROM t GROUP BY 1");

        assertThat(session.run("SELECT pg_current_xact_id_if_assigned() IS NULL")
                        .value())
                .isEqualTo("t");
    }

    private long plansMadeBy(String lookup) throws IOException {
        long before = plansMade();
        assertThat(session.run(lookup).value()).isEqualTo("one");
        return plansMade() - before;
    }

    private long plansMade() throws IOException {
        ApiClient api = cluster.admin();
        try (InputStream body = api.send(api.request("/actuator/prometheus").setHeader("Accept", "text/plain"))
                .body()) {
            return new String(body.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("howdah_plans_made_total "))
                    .mapToLong(line -> (long) Double.parseDouble(line.substring(line.indexOf(' '))))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static String list(int length, IntFunction<String> item) {
        return IntStream.range(0, length).mapToObj(item).collect(Collectors.joining(", "));
    }
}
