package io.howdah.coordinator.frontend.rest.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.result.ResultSink;
import io.howdah.model.Quote;
import io.howdah.model.RowWriter;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class EncoderTest {
    private static final List<ResultColumn> TEXT_AND_NUMBER =
            List.of(ResultColumn.of("=t", "text"), ResultColumn.of("n", "int4"));

    @Test
    void anyTextSurvivesAsAJsonStringAndInAnArray() {
        Random random = new Random(7);
        int[] alphabet = "aN\\\"{},\t\n\r\b\f\1\13 é😀".codePoints().toArray();
        RowWriter rows = new RowWriter();
        List<Object> wanted = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            int[] picked = random.ints(i == 0 ? 100_000 : random.nextInt(8), 0, alphabet.length)
                    .map(at -> alphabet[at])
                    .toArray();
            String text = new String(picked, 0, picked.length);
            List<String> array = Arrays.asList(text, null, text);
            rows.text(text).text(Quote.array(array)).endRow();
            wanted.add(List.of(text, array));
        }
        List<ResultColumn> columns = List.of(
                ResultColumn.of("t\"", "text"),
                new ResultColumn("a", "_text", new ResultColumn.ArrayOf(new ResultColumn.Scalar("text"), ',')));

        JsonNode result =
                JsonMapper.shared().readTree(encode(out -> JsonEncoder.document(out, Values.JSON), columns, rows));

        assertThat(result.at("/columns/0/name").asString()).isEqualTo("t\"");
        assertThat(result.get("rows")).isEqualTo(JsonMapper.shared().valueToTree(wanted));
    }

    @Test
    void csvQuotesWhatWouldNotReadBack() {
        RowWriter rows = new RowWriter();
        for (String text : Arrays.asList(null, "", " ", "a b", "a,b", "\"", "a\r\nb", "\\N", "=1")) {
            rows.text(text).text("-1").endRow();
        }
        assertThat(encode(out -> new CsvEncoder(out, false), TEXT_AND_NUMBER, rows))
                .isEqualTo("=t,n\n,-1\n\"\",-1\n\" \",-1\na b,-1\n\"a,b\",-1\n\"\"\"\",-1\n\"a\r\nb\",-1\n"
                        + "\"\\N\",-1\n=1,-1\n");
    }

    @Test
    void csvForASpreadsheetLosesNoDigits() {
        RowWriter rows = new RowWriter();
        rows.text("007").text("-9007199254740993").endRow();
        rows.text("4111111111111111").text("999999999999999").endRow();
        rows.text("0.5").text("1.500000000000000000").endRow();
        rows.text("0").text("0.1234567890123456").endRow();
        List<ResultColumn> columns = List.of(ResultColumn.of("t", "text"), ResultColumn.of("n", "numeric"));
        assertThat(encode(out -> new CsvEncoder(out, true), columns, rows)
                        .lines()
                        .skip(1))
                .containsExactly(
                        "\"'007\",\"'-9007199254740993\"",
                        "\"'4111111111111111\",999999999999999",
                        "0.5,1.500000000000000000",
                        "0,\"'0.1234567890123456\"");
    }

    @Test
    void csvForASpreadsheetHasNoFormulas() {
        RowWriter rows = new RowWriter();
        for (String text : Arrays.asList("=1", "-2", "\t@a", "a;=1", "", "é")) {
            rows.text(text).text("-1").endRow();
        }
        assertThat(encode(out -> new CsvEncoder(out, true), TEXT_AND_NUMBER, rows))
                .isEqualTo("\uFEFF\"'=t\",n\n\"'=1\",-1\n\"'-2\",-1\n\"'\t@a\",-1\n\"a;=1\",-1\n\"\",-1\né,-1\n");
    }

    private static String encode(Function<BodyWriter, Encoder> format, List<ResultColumn> columns, RowWriter rows) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BodyWriter out = new BodyWriter(bytes::write);
        Encoder encoder = format.apply(out);
        encoder.columns(columns);
        int count = rows.rows();
        encoder.rows(rows.take());
        encoder.end(new ResultSink.Summary(count, "SELECT", List.of(), QueryStats.NONE));
        out.drain();
        return bytes.toString(UTF_8);
    }
}
