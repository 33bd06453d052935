package io.howdah.e2e.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ResultField;
import io.howdah.e2e.harness.Answer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Every oracle file would pass if the comparison were blind. */
class VerdictTest {
    private static final JsonNode STATS = JsonMapper.shared().readTree("{\"workers\": 2, \"merge\": \"none\"}");

    @Test
    void orderCountsOnlyUnderAnOutermostOrderBy() {
        Answer got = rows("int4", "1", "2");
        Answer wanted = rows("int4", "2", "1");

        assertThat(passes("SELECT n FROM t", got, wanted)).isTrue();
        assertThat(passes("SELECT n FROM (SELECT abs(n) n FROM t ORDER BY n) s", got, wanted))
                .isTrue();
        assertThat(passes("SELECT abs(n) FROM t ORDER BY n", got, wanted)).isFalse();
    }

    @Test
    void typesTextsNullsAndDuplicatesCount() {
        assertThat(same(rows("int4", "1"), rows("int8", "1"))).isFalse();
        assertThat(same(rows("numeric", "1.0"), rows("numeric", "1.00"))).isFalse();
        assertThat(same(rows("text", "a", null), rows("text", "a", ""))).isFalse();
        assertThat(same(rows("text", "a", "a", "b"), rows("text", "a", "b", "b")))
                .isFalse();
        assertThat(same(rows("text", "a"), rows("text", "a", "a"))).isFalse();
    }

    @Test
    void floatsMayDifferInTheirLastDigits() {
        assertThat(same(rows("float8", "0.30000000000000004", "NaN"), rows("float8", "NaN", "0.3")))
                .isTrue();
        assertThat(same(rows("float8", "0.300001"), rows("float8", "0.3"))).isFalse();
        assertThat(same(rows("float8", "Infinity"), rows("float8", "1"))).isFalse();
    }

    @Test
    void errorsMatchBySqlState() {
        assertThat(same(error("23505"), error("23505"))).isTrue();
        assertThat(same(error("0A000"), error("23505"))).isFalse();
        assertThat(same(error("0A000"), rows("int4"))).isFalse();
    }

    @Test
    void directivesAreChecked() {
        Answer one = rows("int4", "1");

        assertThat(holds("stats", "workers >= 2, merge == none", one)).isTrue();
        assertThat(holds("stats", "merge == none, workers <= 1", one)).isFalse();
        assertThat(holds("stats", "tasks <= 1", one)).isFalse();
        assertThat(holds("returns", "[[\"1\"]]", one)).isTrue();
        assertThat(holds("returns", "[[\"2\"]]", one)).isFalse();
        assertThat(holds("refuse", "42501 0A000", error("0A000"))).isTrue();
        assertThat(holds("refuse", "0A000", error("XX000"))).isFalse();
        assertThat(holds("refuse", "0A000", one)).isFalse();
    }

    private static boolean same(Answer got, Answer wanted) {
        return passes("SELECT", got, wanted);
    }

    private static boolean passes(String sql, Answer got, Answer wanted) {
        return Verdict.of(new Step("", "", sql, Map.of()), got, () -> wanted).isEmpty();
    }

    private static boolean holds(String directive, String value, Answer got) {
        return Verdict.of(new Step("", "", "SELECT", Map.of(directive, value)), got, () -> got)
                .isEmpty();
    }

    private static Answer rows(String type, String... values) {
        List<List<String>> rows =
                Stream.of(values).map(Collections::singletonList).toList();
        return new Answer.Rows(List.of(new ResultField("n", type)), rows, rows.size(), STATS);
    }

    private static Answer error(String sqlState) {
        return new Answer.Failed(sqlState, "", STATS);
    }
}
