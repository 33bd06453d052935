package io.howdah.e2e.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** pgbench as it comes, on distributed tables. */
class PgbenchIT {
    @Test
    void itsTablesLoadAndItsScriptRunsInEachQueryMode() throws Exception {
        TestCluster cluster = TestCluster.killable();
        Optional<Path> program = cluster.postgres("catalog")
                .pgDump()
                .map(dump -> dump.resolveSibling("pgbench"))
                .filter(Files::exists);
        Assumptions.assumeTrue(program.isPresent() || System.getenv("CI") != null, "this PostgreSQL has no pgbench");
        try (HowdahSession session = cluster.sessionInNewSchema()) {
            String url = cluster.spec().pgUrl(false) + "?options=-csearch_path%3D" + session.schema()
                    + "%20-chowdah.default_placement%3Dhashed";
            String pgbench = program.orElseThrow().toString();
            run(pgbench, "--initialize", url);
            for (String mode : List.of("simple", "extended", "prepared")) {
                run(pgbench, "--no-vacuum", "--client=4", "--transactions=15", "--protocol=" + mode, url);
            }

            Answer.Rows accounts = session.run("SELECT count(*) FROM pgbench_accounts");
            assertThat(accounts.value()).isEqualTo("100000");
            assertThat(accounts.stat("workers")).isGreaterThan(1);
            assertThat(session.run("SELECT count(*) FROM pgbench_history").value())
                    .isEqualTo("180");
            assertThat(session.run("""
                    SELECT sum(delta) FROM pgbench_history UNION SELECT sum(abalance) FROM pgbench_accounts
                    UNION SELECT sum(tbalance) FROM pgbench_tellers UNION SELECT sum(bbalance) FROM pgbench_branches
                    """).rows()).hasSize(1);
        }
    }

    private static void run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
