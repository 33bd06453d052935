package io.howdah.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowBatchTest {
    private static final List<String> PIECES =
            List.of("\\", "N", "\t", "\n", "\r", ".", "a", "é", "😀", "\"", ",", " ", "NULL");

    @Test
    void anyValuesReadBackAsTheyWereWritten() {
        Random random = new Random(1);
        RowWriter writer = new RowWriter();
        List<Row> written = new ArrayList<>();
        for (int row = 0; row < 500; row++) {
            List<String> values = new ArrayList<>();
            for (int fields = 1 + random.nextInt(40); fields > 0; fields--) {
                values.add(random.nextInt(8) == 0 ? null : text(random));
            }
            values.forEach(writer::text);
            writer.endRow();
            written.add(new Row(values));
        }

        assertThat(Row.decode(writer.take())).isEqualTo(written);
    }

    @Test
    void plainFieldsAreConvertedUpToTheFirstThatIsNot() {
        Random random = new Random(3);
        PlainFields plain = new PlainFields(',', '"');
        for (int round = 0; round < 2000; round++) {
            List<String> values = new ArrayList<>();
            for (int fields = 1 + random.nextInt(6); fields > 0; fields--) {
                values.add("x".repeat(random.nextInt(12)) + (random.nextInt(4) == 0 ? text(random) : ""));
            }
            List<String> passed = values.stream()
                    .takeWhile(value -> value.matches("(?! )[^\\\\\t\n\r\",]+"))
                    .toList();
            RowWriter writer = new RowWriter();
            values.forEach(writer::text);

            int length =
                    plain.convert(writer.endRow().text("next").endRow().take().bytes(), 0);

            assertThat(plain.converted().slice(0, length).text())
                    .as("%s", values)
                    .isEqualTo(String.join(",", passed) + (passed.equals(values) ? "\n" : passed.isEmpty() ? "" : ","));
        }
    }

    @Test
    void anArrayReadsBackAsItsElements() {
        Random random = new Random(2);
        for (int round = 0; round < 200; round++) {
            List<String> elements = List.of(text(random), text(random), text(random));

            assertThat(new Row(List.of(Quote.array(elements))).list(0)).isEqualTo(elements);
        }
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        for (int pieces = random.nextInt(4); pieces > 0; pieces--) {
            text.append(PIECES.get(random.nextInt(PIECES.size())));
        }
        return text.toString();
    }
}
