package io.howdah.sql.lexer;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT ';', 'it''s;'",
                "SELECT E'\\';'",
                "SELECT '\\'",
                "SELECT E'a'\n'\\';'",
                "SELECT \"a;\"\"b\"",
                "SELECT $$;$$, $a$ $$; $a$",
                "SELECT a$b$, $1",
                "SELECT /* ; /* ; */ ; */ 1",
                "SELECT 1 +-- ;\n 2",
                "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
                "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT t.end FROM t; END"
            })
    void aSemicolonInsideAStatementDoesNotEndIt(String statement) {
        assertThat(Script.split(statement + "; END"))
                .extracting(Script.Part::sql)
                .containsExactly(statement, "END");
    }

    @Test
    void emptyStatementsAreLeftOutAndTheRestKnowTheirPlace() {
        assertThat(Script.split(";; -- nothing\nBEGIN; SELECT 'open;"))
                .containsExactly(new Script.Part("BEGIN", 14, true), new Script.Part("SELECT 'open;", 21, false));
    }

    @Test
    void aSignAfterAComparisonIsATokenOfItsOwn() {
        Tokens tokens = new Tokens("a=-1e-3 AND b@-2");

        assertThat(tokens.size()).isEqualTo(8);
        assertThat(tokens.matches(0, "a", "=", "-", "1e-3", "and", "b", "@-", "2"))
                .isTrue();
    }
}
