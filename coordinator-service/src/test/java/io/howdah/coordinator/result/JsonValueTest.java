package io.howdah.coordinator.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.howdah.coordinator.result.ResultColumn.ArrayOf;
import io.howdah.coordinator.result.ResultColumn.Scalar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.json.JsonMapper;

class JsonValueTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            numeric | 0.10000000000000000000000000010  | 0.10000000000000000000000000010
            float8  | -0.0e0                           | -0.0e0
            bool    | true                             | true
            text    | null                             |
            text    | {"a": [1.0, "\\n"], "a": null}   | {"a":[1.0,"\\n"],"a":null}
            jsonb   | [1, [2]]                         | [1,[2]]
            jsonb   | "[1, 2]"                         | [1, 2]
            int4[]  | [[1, 2], [3, null]]              | {{"1","2"},{"3",NULL}}
            int4[]  | []                               | {}
            text[]  | ["NULL", "a\\"b\\\\", "{,}"]     | {"NULL","a\\"b\\\\","{,}"}
            jsonb[] | [[1], "s", {}]                   | {"[1]","\\"s\\"","{}"}
            """)
    void becomesPostgresText(String type, String json, String text) {
        Scalar base = new Scalar(type.replace("[]", ""));
        assertThat(read(json).text(type.endsWith("[]") ? new ArrayOf(base, ',') : base))
                .isEqualTo(text);
    }

    @Test
    void refusesHalfOfASurrogatePair() {
        assertThat(read("\"\\ud83d\\ude00\"")).isEqualTo(new JsonValue.Text("😀"));
        assertThatThrownBy(() -> read("[\"\\ud83d!\"]")).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> read("{\"\\ude00\": 1}")).hasMessageContaining("surrogate");
    }

    private static JsonValue read(String json) {
        try (JsonParser parser = JsonMapper.shared().createParser(json)) {
            parser.nextToken();
            return JsonValue.read(parser);
        }
    }
}
