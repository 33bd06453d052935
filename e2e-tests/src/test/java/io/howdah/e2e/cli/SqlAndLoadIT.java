package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlAndLoadIT {
    @TempDir
    Path files;

    private TestCluster cluster;
    private Shell howdah;
    private HowdahSession session;
    private String notes;

    @BeforeEach
    void createTable() throws Exception {
        cluster = TestCluster.shared();
        howdah = new Shell(cluster.home());
        session = cluster.sessionInNewSchema();
        session.run("CREATE TABLE notes (id int PRIMARY KEY, note text) DISTRIBUTED BY (id)");
        notes = session.schema() + ".notes";
    }

    @AfterEach
    void dropTable() {
        session.close();
    }

    @Test
    void printsATableOrCsv() throws Exception {
        Shell.Result inserted = howdah.pipe("INSERT INTO " + notes + " VALUES (1, 'zoë, she said'), (20, NULL)", "sql");
        assertThat(inserted).isEqualTo(new Shell.Result(0, "INSERT 0 2\n"));
        assertThat(howdah.pipe("DO 'BEGIN RAISE WARNING ''look'' USING HINT = ''here''; END'", "sql"))
                .isEqualTo(new Shell.Result(0, "WARNING: look\nhint: here\nDO\n"));
        String query = "SELECT * FROM " + notes + " ORDER BY id";

        assertThat(howdah.run("sql", query)).isEqualTo("""
                 id | note
                ----+---------------
                  1 | zoë, she said
                 20 | NULL
                (2 rows)

                """);
        assertThat(howdah.run("sql", "--csv", query).lines()).containsExactly("id,note", "1,\"zoë, she said\"", "20,");
    }

    @Test
    void aScriptRunsInOneSessionAndStopsAtItsFirstError() throws Exception {
        Path script = Files.writeString(files.resolve("script.sql"), """
                SET search_path = %s;
                INSERT INTO notes VALUES (1, 'a;b'); -- not the end;
                CREATE FUNCTION two() RETURNS int BEGIN ATOMIC SELECT 1; SELECT 2; END;
                INSERT INTO notes VALUES (2, $x$c;d$x$);
                BEGIN;
                INSERT INTO notes VALUES (3, 'rolled back');
                SELECT id,
                  nothing FROM notes;
                COMMIT;
                """.formatted(session.schema()));

        assertThat(howdah.expect(1, "sql", "--file", script.toString()))
                .contains("script.sql, line 8", "column \"nothing\" does not exist", "42703");
        assertThat(session.run("SELECT note FROM notes ORDER BY id").firstColumn())
                .containsExactly("a;b", "c;d");
    }

    @Test
    void aSignalCancelsTheStatement() throws Exception {
        try (PostgresSession catalog = cluster.connect("catalog")) {
            String sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query ~ '86399'";
            Process process = howdah.start("sql", "SELECT pg_sleep(86399)");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> catalog.run(sleepers).value(), "1"::equals);

            process.destroy();

            assertThat(process.waitFor()).isNotZero();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> catalog.run(sleepers).value(), "0"::equals);
        }
    }

    @Test
    void loadsFilesAndStandardInput() throws Exception {
        Path csv = Files.writeString(files.resolve("notes.csv"), "NOTE;id\r\né;1\r\n");
        Path json = Files.writeString(files.resolve("notes.ndjson"), "{\"id\": 2, \"note\": \"b\"}\n");

        assertThat(howdah.run("load", notes, csv.toString())).startsWith("Loaded 1 row into " + notes);
        howdah.run("load", notes, json.toString());
        Shell.Result piped = howdah.pipe(
                "a&b|3\n", "load", notes, "-", "--no-header", "--delimiter=|", "--null=a&b", "--columns=note,id");

        assertThat(piped.status()).as(piped.output()).isZero();
        assertThat(session.run("SELECT note FROM notes ORDER BY id").firstColumn())
                .containsExactly("é", "b", null);
    }

    @Test
    void anEarlyErrorInALargeFileIsShownAndLoadsNothing() throws Exception {
        StringBuilder text = new StringBuilder("id,note\n1,fine\noops,bad\n");
        for (int id = 2; text.length() < 40_000_000; id++) {
            text.append(id).append(',').repeat('x', 500).append('\n');
        }
        Path csv = Files.writeString(files.resolve("large.csv"), text);

        assertThat(howdah.expect(1, "load", notes, csv.toString())).contains("oops", "line 3");
        assertThat(session.run("SELECT count(*) FROM notes").rows()).containsExactly(List.of("0"));
    }
}
