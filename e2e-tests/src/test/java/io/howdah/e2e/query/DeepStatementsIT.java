package io.howdah.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Statements that PostgreSQL turns into very deep trees. */
class DeepStatementsIT {
    @Test
    void longListsAndSumsAreAnswered() throws Exception {
        try (HowdahSession session = TestCluster.shared().sessionInNewSchema()) {
            session.run("CREATE TABLE t AS SELECT g AS k, g % 3 AS j FROM generate_series(1, 30) g DISTRIBUTED BY (k)");
            String pairs =
                    IntStream.range(0, 2_000).mapToObj(i -> "(" + i + ", 0)").collect(Collectors.joining(", "));
            assertThat(session.run("SELECT count(*) FROM t WHERE (k, j) IN (" + pairs + ")")
                            .value())
                    .isEqualTo("10");
            assertThat(session.run("DELETE FROM t WHERE (k, j) NOT IN (" + pairs + ")")
                            .rowCount())
                    .isEqualTo(20);
            String sum = String.join(" + ", Collections.nCopies(3_000, "k"));
            assertThat(session.run("SELECT max(" + sum + ") FROM t").value()).isEqualTo("90000");
            assertThat(session.run("SELECT " + sum + " FROM t WHERE k = 3").value())
                    .isEqualTo("9000");
        }
    }
}
