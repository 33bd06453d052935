package io.howdah.e2e.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.TestCluster;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RandomQueriesIT {
    private static final int COUNT = Integer.getInteger("random.count", 400);
    private static final long SEED = Long.getLong("random.seed", 1);
    private static final int WORKERS = Integer.getInteger("random.workers", 0);

    @Test
    @Timeout(value = 4, unit = TimeUnit.HOURS)
    void answersAsOnePostgres() throws Exception {
        try (TestCluster cluster = WORKERS == 0 ? TestCluster.shared() : TestCluster.start("random", WORKERS)) {
            RandomRun.Outcome outcome = new RandomRun().run(cluster, SEED, COUNT);

            assertThat(outcome.faults()).isEmpty();
            // A generator whose queries fail or find nothing would prove nothing.
            int queries = COUNT + COUNT / 5;
            assertThat(outcome.compared()).isGreaterThanOrEqualTo(queries * 9 / 10);
            assertThat(outcome.withRows()).isGreaterThanOrEqualTo(queries / 2);
        }
    }
}
