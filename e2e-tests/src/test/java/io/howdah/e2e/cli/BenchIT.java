package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.e2e.harness.TestCluster;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** That the benchmarks run and count rightly. Their times are not judged here. */
class BenchIT {
    @Test
    void comparesShortStatementsWithOnePostgres() throws Exception {
        try (CommandLoop howdah = new CommandLoop(TestCluster.shared().home())) {
            String report = howdah.run("bench --scale 0.001 --rounds 1 --seconds 0.1 --warm-up 0 --crowd 70"
                    + " --only rates,crowd,rest,statements,tpcc");

            boolean hasPgbench = Files.isExecutable(new PostgresBinaries(System.getenv(), progress -> {})
                    .directory()
                    .resolve("pgbench"));
            assertThat(report.lines().filter(line -> line.endsWith("×"))).hasSize(hasPgbench ? 30 : 23);
            assertThat(report)
                    .containsPattern(hasPgbench ? "of 64 clients' rate \\d+% \\d+%" : "rates and crowd are left out")
                    .containsPattern("entering the commit gate \\d+%")
                    .contains("12 consistency conditions hold");
        }
    }

    @Test
    void comparesLongStatementsWithOnePostgres() throws Exception {
        try (CommandLoop howdah = new CommandLoop(TestCluster.shared().home())) {
            String report = howdah.run("bench --scale 0.01 --rounds 1 --only export,load,insert");

            assertThat(report.lines().filter(line -> line.endsWith("×"))).hasSize(3);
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
