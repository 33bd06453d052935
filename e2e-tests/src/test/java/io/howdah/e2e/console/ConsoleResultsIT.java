package io.howdah.e2e.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** A run happens once, and the page says what it did. */
class ConsoleResultsIT extends ConsoleTab {
    @Test
    void aDoubleClickOrAHeldKeyRunsOnce() {
        session.run("CREATE TABLE presses (id int)");
        console.write("INSERT INTO presses VALUES (1)");

        // Each repeat comes when the run before it is over, as it does with a quick statement.
        for (int click = 1; click <= 2; click++) {
            console.click("#run", click);
            console.awaitOutput();
        }
        assertThat(session.run("DELETE FROM presses").rowCount()).isOne();

        for (boolean control : new boolean[] {false, true}) {
            for (int press = 0; press < 3; press++) {
                console.holdEnter(control, press > 0);
                console.awaitOutput();
            }
            assertThat(session.run("DELETE FROM presses").rowCount()).isOne();
        }
    }

    @Test
    void showsTheTagTheNoticesAndThatACommitRolledBack() throws Exception {
        console.run("UPDATE customers SET name = '' WHERE id = -1");
        browser.expect("#summary", "UPDATE 0", "0 rows");

        console.run("DROP TABLE IF EXISTS \"%s\"".formatted(MARKUP));
        browser.expect("#summary", "DROP TABLE");
        browser.expect("#notices", "NOTICE", MARKUP, "skipping");

        console.run("BEGIN; DELETE FROM customers");
        browser.expect("#summary", "DELETE 10", "in an open transaction");
        console.attempt("DO $$BEGIN RAISE WARNING 'last words'; RAISE 'no'; END$$");
        browser.expect("#notices", "WARNING", "last words");
        console.run("COMMIT");

        browser.expect("#summary", "ROLLBACK");
        browser.expect("#not-committed", "COMMIT rolled the transaction back");
        browser.screenshot("console-rolled-back");
    }

    @Test
    void showsWhichStatementsOfAFailedScriptAreStored() throws Exception {
        console.attempt("""
                BEGIN; INSERT INTO orders VALUES (-1, 1); COMMIT;
                INSERT INTO orders VALUES (-2, 1);
                SELECT * FROM typo;
                INSERT INTO orders VALUES (-3, 1)""");

        browser.expect(".problem", "typo", "Line 3");
        browser.expect("#outcomes tr", "(-1, 1)", "INSERT 0 1", "committed");
        assertThat(browser.texts("#outcomes td .badge"))
                .containsExactly("committed", "committed", "committed", "rolled back", "failed");
        browser.expect("#outcomes summary", "Nothing after the error ran");
        browser.screenshot("console-outcomes");
        assertThat(session.run("DELETE FROM orders WHERE id < 0 RETURNING id").value())
                .isEqualTo("-1");
    }

    @Test
    void theExactCsvLoadsBackEqual(@TempDir Path downloads) throws Exception {
        session.run("""
                CREATE TABLE sent (id int8, "=note" text, amount numeric, ratio float8, tags text[], doc jsonb, raw bytea);
                CREATE TABLE loaded (LIKE sent) DISTRIBUTED BY (id);
                INSERT INTO sent VALUES
                  (9223372036854775807, '+44 20 7946 0958', -0.10, 0.1::float8 + 0.2, '{"a,b",NULL}', '{"a": "\\""}', '\\x00ff'),
                  (1, '', 'NaN', '-Infinity', '{}', 'null', ''),
                  (2, NULL, NULL, NULL, NULL, NULL, NULL)""");
        session.run("""
                INSERT INTO sent (id, "=note")
                SELECT 3, unnest(ARRAY['=1+1', 'NULL', ' a ', E'a\\r\\nb', E'\\t', '"é🐘";,', '\\.', '\\N', '007', '''a'])""");
        console.run("TABLE sent");

        String csv = console.download("#download", downloads.resolve("result.csv"));

        assertThat(session.load("loaded", "text/csv", Map.of(), csv.getBytes(UTF_8)))
                .isEqualTo(13);
        assertThat(session.run("SELECT s::text FROM sent s EXCEPT ALL SELECT l::text FROM loaded l")
                        .rowCount())
                .isZero();
    }

    @Test
    void copiesTheSelectedCellWhole() {
        String value = "a\n" + "long ".repeat(100) + MARKUP;
        console.run("SELECT 1, '" + value + "'");

        browser.click("#cell-0-1");
        browser.find(".grid").sendKeys(Keys.chord(Keys.CONTROL, "c"));

        browser.expect(".value", "copied");
        console.write("-- ").sendKeys(Keys.chord(Keys.CONTROL, "v"));
        assertThat(console.text()).isEqualTo("-- " + value);
    }

    @Test
    void aPlanCountsTheRowsThatALocalWriteChanged() {
        session.run("CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1), (2)");

        console.press("#analyze", "INSERT INTO notes SELECT generate_series(3, 9)");
        browser.expect(".stage", "Insert", "7 rows");
        browser.expect(".tree", "Insert on notes 7 rows");
        console.press("#analyze", "INSERT INTO notes SELECT generate_series(1, 5) ON CONFLICT DO NOTHING");
        browser.expect(".stage", "Insert", "3 rows");
        console.press("#analyze", "DELETE FROM notes");
        browser.expect(".stage", "Delete", "2 rows");
    }

    @Test
    void aPlanNamesItsKeysItsWorkAndItsMovements() {
        console.press("#explain", "SELECT name FROM orders o JOIN customers c ON c.id = o.customer");

        assertThat(browser.texts(".stage b")).containsExactly("1. Read", "2. Join");
        browser.expect(".plan > header", "broadcast", "gets a copy of all");
        browser.expect(".plan aside", "orders.customer", "distributed by orders.id", "distributed by customers.id");

        console.press("#explain", "SELECT rank() OVER (PARTITION BY customer) FROM orders");

        assertThat(browser.texts(".stage b")).containsExactly("1. Read", "2. Window");
        browser.expect(".plan > header", "repartition", "equal keys meet");
        browser.expect(".plan aside", "together by orders.customer, but are distributed by orders.id");
    }
}
