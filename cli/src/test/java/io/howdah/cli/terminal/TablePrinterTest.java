package io.howdah.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.client.ResultField;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TablePrinterTest {
    private final StringBuilder printed = new StringBuilder();
    private final TablePrinter table = new TablePrinter(printed::append);

    @Test
    void alignsWideCharactersAndEscapesControls() {
        table.columns(List.of(new ResultField("word", "text"), new ResultField("n", "int8")));
        table.row(List.of("日本語", "100"));
        table.row(Arrays.asList("\033[2J\n", "7"));
        table.row(Arrays.asList(null, "-1"));
        table.finish(3, "SELECT 3");

        assertThat(printed.toString()).isEqualTo("""
                 word      |   n
                -----------+-----
                 日本語    | 100
                 \\x1b[2J\\n |   7
                 NULL      |  -1
                (3 rows)

                """);
    }

    @Test
    void printsALongResultAsItComes() {
        table.columns(List.of(new ResultField("n", "int4")));
        for (int n = 0; n < 2500; n++) {
            table.row(List.of(Integer.toString(n)));
        }

        assertThat(printed.toString()).endsWith(" 1999\n").containsOnlyOnce("n\n");
    }

    @Test
    void aStatementWithNoResultShowsItsTag() {
        table.finish(1, "DELETE 1");

        assertThat(printed.toString()).isEqualTo("DELETE 1\n");
    }
}
