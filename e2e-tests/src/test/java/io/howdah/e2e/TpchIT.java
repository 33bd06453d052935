package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.tpch.Tpch;
import io.howdah.cli.tpch.TpchTable;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Quote;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TpchIT {
    private static final double SCALE = 0.1;
    private static final int SCALAR_SUBQUERY_ROWS = 2;

    private static final Map<TpchTable, Long> loaded = new EnumMap<>(TpchTable.class);
    private static final Map<TpchTable, Long> copied = new EnumMap<>(TpchTable.class);

    private static TestCluster cluster;
    private static HowdahSession howdah;
    private static OracleDatabase database;
    private static PostgresSession oracle;

    @BeforeAll
    static void load() throws Exception {
        database = OracleDatabase.create();
        oracle = database.connect();
        oracle.run(Tpch.tables());
        for (TpchTable table : TpchTable.values()) {
            String copy = "COPY %s FROM STDIN (FORMAT csv, DELIMITER %s)"
                    .formatted(Quote.name(table.tableName()), Quote.literal(TpchTable.DELIMITER));
            copied.put(table, oracle.copyIn(copy, table.csv(SCALE)));
        }
        oracle.run(Tpch.indexes());

        cluster = TestCluster.shared();
        howdah = cluster.sessionInNewSchema();
        Tpch.load(howdah.client(), SCALE, loaded::put);
    }

    @AfterAll
    static void drop() {
        oracle.close();
        database.close();
        if (howdah != null) {
            howdah.close();
        }
    }

    @Test
    void everyRowIsLoadedAndEachWorkerHasAShare() {
        assertThat(loaded).isEqualTo(copied).containsEntry(TpchTable.LINEITEM, 600_572L);

        long total = 0;
        for (String worker : cluster.workers()) {
            try (PostgresSession direct = cluster.connect(worker)) {
                long share =
                        Long.parseLong(direct.run("SELECT count(*) FROM " + Quote.name(howdah.schema(), "lineitem"))
                                .value());
                assertThat(share).as(worker).isPositive();
                total += share;
            }
        }
        assertThat(total).isEqualTo(copied.get(TpchTable.LINEITEM));
    }

    @ParameterizedTest(name = "query {0}")
    @MethodSource("queries")
    void answersAsOnePostgres(int number) {
        Answer.Rows wanted = oracle.run(Tpch.query(number));
        assertThat(wanted.firstColumn()).isNotEmpty().doesNotContainNull();

        Answer.Rows got = howdah.run(Tpch.query(number));

        assertThat(got.differenceFrom(wanted, true)).isEmpty();
        // A worker may send a partial group or a candidate for each row of the answer, but not the rows behind them.
        // Query 20 reads only reference tables outside its subquery, so the catalog gets that subquery's suppliers.
        long subqueryRows = number == 20 ? copied.get(TpchTable.SUPPLIER) : SCALAR_SUBQUERY_ROWS;
        assertThat(got.stat("rowsToCoordinator"))
                .isLessThanOrEqualTo(cluster.workers().size() * (got.rowCount() + subqueryRows));
    }

    static IntStream queries() {
        return IntStream.rangeClosed(1, Tpch.QUERIES);
    }
}
