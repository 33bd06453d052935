package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RestartIT {
    @Test
    void committedRowsSurviveAKillOfEveryServerAndWorker() throws Exception {
        TestCluster cluster = TestCluster.killable();
        try (HowdahSession writer = cluster.sessionInNewSchema()) {
            writer.run("CREATE TABLE numbers (n int PRIMARY KEY) DISTRIBUTED BY (n)");
            writer.run("INSERT INTO numbers SELECT generate_series(1, $1::int)", 100);
            String sum = "SELECT sum(n) FROM " + writer.schema() + ".numbers";

            for (String server : cluster.servers()) {
                cluster.postgres(server).kill();
            }
            for (String worker : cluster.workers()) {
                cluster.service(worker).kill();
            }
            cluster.restart();

            // The coordinator that lived through it may give errors until it has reconnected, but no wrong answer.
            Answer answer = await().atMost(Duration.ofMinutes(1))
                    .until(() -> askOnce(cluster, sum), Answer.Rows.class::isInstance);
            assertThat(((Answer.Rows) answer).value()).isEqualTo("5050");

            try (TestCluster.Coordinator second = cluster.startCoordinator();
                    HowdahSession reader = new HowdahSession(second.admin())) {
                assertThat(reader.run(sum).value()).isEqualTo("5050");
            }
        }
    }

    private static Answer askOnce(TestCluster cluster, String sql) {
        try (HowdahSession session = cluster.session()) {
            return session.attempt(sql);
        }
    }
}
