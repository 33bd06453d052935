package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.Test;

/** That the benchmarks run and count rightly. Their times are not judged here. */
class BenchIT {
    @Test
    void comparesEachWorkloadWithOnePostgres() throws Exception {
        try (CommandLoop howdah = new CommandLoop(TestCluster.shared().home())) {
            String report = howdah.run(
                    "bench --scale 0.01 --rounds 1 --seconds 0.1 --warm-up 0 --only lookups,export,load,insert,transfers");

            assertThat(report.lines().filter(line -> line.endsWith("×"))).hasSize(5);
            assertThat(report).containsPattern("entering the commit gate \\d+%");
        }
    }

    @Test
    void moreShardsMakeNoMoreTasks() throws Exception {
        try (CommandLoop howdah = new CommandLoop(TestCluster.shared().home())) {
            assertThat(howdah.run("bench growth --seconds 0.01"))
                    .contains("key lookup 2 16 1 ", "key lookup 2 1024 1 ", "aggregate 2 16 3 ", "aggregate 2 1024 3 ");
        }
    }
}
