package io.howdah.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

class MigrationsTest {
    /** The last that defines a function. It is released, and so cannot change. */
    private static final int LAST_WITH_FUNCTIONS = 36;

    private static final Pattern FUNCTION =
            Pattern.compile("(?m)^CREATE (?:OR REPLACE )?(?:FUNCTION|AGGREGATE) (howdah[^(]+)(\\([^)]*\\))");

    @Test
    void eachFunctionIsDefinedOnceAndInARepeatableMigration() throws IOException {
        List<MatchResult> repeatable = new ArrayList<>();
        List<String> versioned = new ArrayList<>();
        for (Resource file : new PathMatchingResourcePatternResolver().getResources("classpath*:db/*/*.sql")) {
            List<MatchResult> functions =
                    FUNCTION.matcher(file.getContentAsString(UTF_8)).results().toList();
            String name = file.getFilename();
            if (name.startsWith("R__")) {
                repeatable.addAll(functions);
            } else if (name.startsWith("V") && !functions.isEmpty()) {
                assertThat(Integer.parseInt(name.substring(1, name.indexOf('_'))))
                        .as(name)
                        .isLessThanOrEqualTo(LAST_WITH_FUNCTIONS);
                functions.forEach(function -> versioned.add(function.group(1)));
            }
        }
        assertThat(repeatable)
                .extracting(function -> function.group(1) + function.group(2))
                .doesNotHaveDuplicates();
        assertThat(versioned)
                .isNotEmpty()
                .isSubsetOf(
                        repeatable.stream().map(function -> function.group(1)).toList());
    }
}
