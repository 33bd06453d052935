package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ScratchIT {
    private static final String JOIN = " FROM t x FULL JOIN t y ON x.a = y.a";

    @Test
    void movedRowsAreGoneAfterSuccessErrorAndCancel() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (HowdahSession session = cluster.sessionInNewSchema()) {
            session.run("CREATE TABLE t (k int, a int) DISTRIBUTED BY (k)");
            session.run("INSERT INTO t SELECT g, g FROM generate_series(1, 9000) g");
            Set<String> others = scratchTables(cluster);
            Runnable awaitNone = () -> await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(others).containsAll(scratchTables(cluster)));

            session.run("BEGIN");
            session.run("DECLARE open CURSOR FOR SELECT x.k" + JOIN);
            session.run("FETCH open");
            assertThat(scratchTables(cluster)).as("while they are read").anyMatch(table -> !others.contains(table));
            session.run("COMMIT");
            awaitNone.run();

            assertThat(session.run("SELECT count(*)" + JOIN).value()).isEqualTo("9000");
            awaitNone.run();

            assertThat(session.fail("SELECT sum(1 / (x.k - y.k))" + JOIN).sqlState())
                    .isEqualTo("22012");
            awaitNone.run();

            session.run("SET statement_timeout = '2s'");
            assertThat(session.fail("SELECT pg_sleep(x.k)" + JOIN).sqlState()).isEqualTo("57014");
            awaitNone.run();
        }
    }

    private static Set<String> scratchTables(TestCluster cluster) {
        Set<String> tables = new HashSet<>();
        for (String server : cluster.servers()) {
            try (PostgresSession direct = cluster.connect(server)) {
                direct.run("SELECT tablename FROM pg_tables WHERE schemaname = 'howdah_scratch'")
                        .firstColumn()
                        .forEach(table -> tables.add(server + " " + table));
            }
        }
        return tables;
    }
}
