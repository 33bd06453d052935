package io.howdah.coordinator.session.load.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.coordinator.session.load.read.LoadOptions.DateOrder;
import io.howdah.coordinator.session.load.read.LoadOptions.Decimal;
import io.howdah.model.SqlError;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dates and numbers. An outcome that starts with ! is a refusal whose hint has the rest. */
class SpellingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            03/04/2026                |     | !dateOrder=dmy
            3.4.2026 10:00            |     | !dateOrder=dmy
            03-04-2026                |     | !dateOrder=dmy
            03 04 2026                |     | !dateOrder=dmy
            Fri 03/04/2026            |     | !dateOrder=dmy
            10:00 03/04/2026          |     | !dateOrder=dmy
            25/12/26                  |     | !dateOrder=dmy
            04-Mar-26                 |     | !dateOrder=dmy
            04-Mar-26 10:00:00 -0800  |     | !dateOrder=dmy
            03/04/2026                | DMY | 2026-04-03
            03/04/2026 1:30 PM        | MDY | 2026-03-04 1:30 PM
            3. 4. 2026                | DMY | 2026-4-3
            26/03/04                  | YMD | 2026-03-04
            04-Mar-70                 | DMY | 1970-Mar-04
            25/12/2026                |     | 2026-12-25
            12/25/2026                |     | 2026-12-25
            05/05/2026                |     | 2026-05-05
            2026/03/04                | DMY | 2026/03/04
            20260304                  |     | 20260304
            4 Mar 2026                |     | 4 Mar 2026
            March 4, 2026 10:00       |     | March 4, 2026 10:00
            -infinity                 |     | -infinity
            46085                     |     | !2026-03-04
            260304                    |     | !2026-03-04
            today                     |     | !2026-03-04
            """)
    void dates(String text, DateOrder order, String outcome) {
        check(() -> Dates.read(text, order), outcome);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1,234       |       | false | !decimal=point or decimal=comma
            1,234       |       | true  | !decimal=point or decimal=comma
            1.000       |       | true  | !decimal=point or decimal=comma
            12,5        |       | false | !decimal=comma
            0,123       |       | false | !decimal=comma
            1.234,5     |       | false | !decimal=comma
            12,5        | POINT | false | !decimal=comma
            12.5        | COMMA | false | !decimal=point
            1,234       | POINT | true  | 1234
            1,234       | COMMA | false | 1.234
            1.234       | COMMA | true  | 1234
            1.234       |       | false | 1.234
            -1.234,50   | COMMA | false | -1234.50
            1 234,5e3   | COMMA | false | 1234.5e3
            1,234.50    |       | false | 1234.50
            1,234,567   |       | true  | 1234567
            1'234       |       | true  | 1234
            −7.25       |       | false | -7.25
            12.0        |       | true  | 12
            12.5        |       | true  | 12.5
            1,23,4      |       | false | 1,23,4
            NaN         |       | false | NaN
            """)
    void numbers(String text, Decimal decimal, boolean integer, String outcome) {
        check(() -> Numbers.read(text, decimal, integer), outcome);
    }

    private static void check(Supplier<String> reading, String outcome) {
        String seen;
        try {
            seen = reading.get();
        } catch (SqlError e) {
            String hint = e.fields().hint();
            seen = outcome.startsWith("!") && hint.contains(outcome.substring(1)) ? outcome : "!" + hint;
        }
        assertThat(seen).isEqualTo(outcome);
    }
}
