package io.howdah.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecordTextTest {
    @Test
    void writesAndReadsAsPostgresDoes() {
        List<String> fields = Arrays.asList("1", null, "", "a b", "say \"x\"", "back\\slash", "(,)", null);
        String text = "(1,,\"\",\"a b\",\"say \"\"x\"\"\",\"back\\\\slash\",\"(,)\",)";
        assertThat(RecordText.of(fields)).isEqualTo(text);
        assertThat(RecordText.fields(text)).isEqualTo(fields);
    }
}
