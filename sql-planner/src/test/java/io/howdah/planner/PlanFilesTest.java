package io.howdah.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Parses and plans each statement of the plan files, from recorded answers. {@code -Drewrite} updates the plans. */
class PlanFilesTest {
    private static final String FIRES = "-- fires: ";
    private static final String MUST_NOT = "-- must not: ";
    private static final CatalogAnswers ANSWERS = CatalogAnswers.read(PlanFile.ANSWERS);

    @TestFactory
    Stream<DynamicTest> plansAreAsWritten() throws IOException {
        if (Boolean.getBoolean("rewrite")) {
            for (PlanFile file : PlanFile.all()) {
                file.rewrite(ANSWERS::replay);
            }
        }
        return PlanFile.all().stream()
                .flatMap(file -> file.cases().stream()
                        .map(each -> dynamicTest(
                                file.name() + ": " + each.statement(),
                                file.path().toUri(),
                                () -> check(each))));
    }

    /** What the lines before a statement ask for holds even when its plan is rewritten. */
    private static void check(PlanFile.Case written) {
        List<String> plan = PlanText.of(() -> ANSWERS.replay(written.statement()));
        assertThat(plan).as(written.statement()).isEqualTo(written.plan());
        written.after(FIRES)
                .forEach(mark -> assertThat(String.join("\n", plan))
                        .as(written.statement())
                        .containsPattern(mark));
        written.after(MUST_NOT)
                .forEach(mark -> assertThat(String.join("\n", plan))
                        .as(written.statement())
                        .doesNotContainPattern(mark));
    }

    @Test
    void eachRewriteRuleHasCasesWhereItFiresAndWhereItMustNot() throws IOException {
        List<String> covered = PlanFile.all().stream()
                .filter(file -> Stream.of(FIRES, MUST_NOT)
                        .allMatch(prefix -> file.cases().stream()
                                .anyMatch(each -> !each.after(prefix).isEmpty())))
                .map(file -> file.name() + ".java")
                .toList();
        try (Stream<Path> rules = Files.list(Path.of("src/main/java/io/howdah/planner/rewrite"))) {
            assertThat(rules.map(rule -> rule.getFileName().toString()))
                    .isNotEmpty()
                    .isSubsetOf(covered);
        }
    }
}
