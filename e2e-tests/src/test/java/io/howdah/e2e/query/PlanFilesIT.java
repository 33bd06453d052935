package io.howdah.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each file in {@code src/test/resources/plans} holds statements and their plans. {@code -Drewrite} updates them. */
class PlanFilesIT {
    private static final Path FILES = Servers.CHECKOUT.resolve("e2e-tests/src/test/resources/plans");
    private static final String PLAN_LINE = "--| ";

    @TestFactory
    Stream<DynamicTest> plansAreAsWritten() throws IOException {
        try (Stream<Path> files = Files.list(FILES)) {
            return files.sorted().toList().stream()
                    .map(file -> dynamicTest(file.getFileName().toString(), file.toUri(), () -> check(file)));
        }
    }

    private static void check(Path file) throws IOException, InterruptedException {
        String written = Files.readString(file);
        String actual = withFreshPlans(written);
        if (Boolean.getBoolean("rewrite")) {
            Files.writeString(file, actual);
        } else {
            assertThat(actual.lines().toList())
                    .as("%s, which -Drewrite updates", file.getFileName())
                    .isEqualTo(written.lines().toList());
        }
    }

    private static String withFreshPlans(String script) throws IOException, InterruptedException {
        List<String> lines = new ArrayList<>();
        List<String> statement = new ArrayList<>();
        try (HowdahSession session = TestCluster.shared().sessionInNewSchema()) {
            for (String line :
                    script.lines().filter(text -> !text.startsWith(PLAN_LINE)).toList()) {
                lines.add(line);
                if (!line.isBlank() && !line.startsWith("--")) {
                    statement.add(line);
                }
                if (!statement.isEmpty() && statement.getLast().endsWith(";")) {
                    run(session, String.join("\n", statement)).forEach(step -> lines.add(PLAN_LINE + step));
                    statement.clear();
                }
            }
        }
        return String.join("\n", lines) + "\n";
    }

    /** Returns the plan, if the statement asks for one. */
    private static List<String> run(HowdahSession session, String sql) {
        if (!sql.startsWith("EXPLAIN ")) {
            session.run(sql);
            return List.of();
        }
        return session.run(sql.replaceFirst("EXPLAIN", "EXPLAIN (COSTS off, SERVER_PLANS off)")).firstColumn().stream()
                .map(line -> line.replace("\"", "").replace(session.schema() + ".", ""))
                .toList();
    }
}
