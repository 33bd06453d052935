package io.howdah.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GidTest {
    /** These names are stored in prepared transactions and commit records. */
    @ParameterizedTest
    @CsvSource({
        "howdah_0a1b, 0a1b, 0, 0",
        "howdah_0a1b.3, 0a1b, 0, 3",
        "howdah_0a1b_w12, 0a1b, 12, 0",
        "howdah_0a1b_w2.1, 0a1b, 2, 1"
    })
    void aNameIsReadAsItWasWritten(String name, String transaction, int decider, int lane) {
        assertThat(Gid.parse(name))
                .isEqualTo(new Gid(transaction, decider, lane))
                .hasToString(name);
    }
}
