package io.howdah.sql.lexer;

import static io.howdah.sql.lexer.Masking.mask;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskingTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "'it''s'",
                "E'a\\'b'",
                "E'a'\n'b\\'c'",
                "$x$ a $$ b $x$",
                "U&'a'",
                "x'1f'",
                "1.5e-3",
                "0x1F",
                "'no end",
                "/* no end"
            })
    void hidesEveryKindOfConstant(String constant) {
        assertThat(mask("SELECT a1, $1 + " + constant)).isEqualTo("SELECT a1, $1 + ?");
    }

    @Test
    void dropsCommentsAndLineBreaks() {
        assertThat(mask("/* secret */ SELECT -- secret\n \"a\nb\"(1,2)")).isEqualTo("SELECT \"a b\"(?,?)");
    }

    @Test
    void cutsALongStatement() {
        assertThat(mask("SELECT " + "a, ".repeat(10_000))).hasSize(2003).endsWith("...");
    }
}
