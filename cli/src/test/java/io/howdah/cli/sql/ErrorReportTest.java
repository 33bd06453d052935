package io.howdah.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.sql.lexer.Script;
import org.junit.jupiter.api.Test;

class ErrorReportTest {
    private static final String SCRIPT = "SELECT 1;\n\nSELECT 2,\n '😀', x;\nSELECT 3 +";

    @Test
    void pointsAtThePosition() {
        assertThat(report(1, 17)).isEqualTo("""
                error: a.sql, line 4: wrong
                   '😀', x;
                         ^""");
    }

    @Test
    void pointsPastTheEnd() {
        assertThat(report(2, 11)).endsWith("line 5: wrong\n  SELECT 3 +\n            ^");
    }

    @Test
    void withNoPositionNamesTheStatementsFirstLine() {
        assertThat(report(1, 0)).isEqualTo("error: a.sql, line 3: wrong");
    }

    private static String report(int statement, int position) {
        return ErrorReport.of("wrong", position, Script.split(SCRIPT).get(statement), SCRIPT, "a.sql");
    }
}
