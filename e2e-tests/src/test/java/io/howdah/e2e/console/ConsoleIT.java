package io.howdah.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.Browser;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.OracleDatabase;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import io.howdah.e2e.harness.SourceDatabase;
import io.howdah.model.Quote;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

class ConsoleIT extends ConsoleTab {
    @Test
    void valuesStayExactTextInTheGridAndTheDownload(@TempDir Path downloads) throws Exception {
        console.run("""
                WITH added AS (INSERT INTO customers VALUES (-1, '=1+1') RETURNING *)
                SELECT NULL AS "@a", 'NULL' b, '' c, 9007199254740993 d, -0.10 e, '%s' f, name, '"é";' g FROM added
                """.formatted(MARKUP));

        assertThat(console.cells())
                .containsExactly("NULL", "NULL", "", "9007199254740993", "-0.10", MARKUP, "=1+1", "\"é\";");
        assertThat(browser.texts(".grid .null")).hasSize(1);
        browser.screenshot("console-result");

        browser.expect("#download-for-spreadsheets", "for spreadsheets");
        assertThat(console.download("#download-for-spreadsheets", downloads.resolve("result-for-spreadsheets.csv"))
                        .lines())
                .containsExactly(
                        "\uFEFF\"'@a\",\"b\",\"c\",\"d\",\"e\",\"f\",\"name\",\"g\"",
                        ",\"NULL\",\"\",\"'9007199254740993\",-0.10,\"" + MARKUP + "\",\"'=1+1\",\"\"\"é\"\";\"");
        assertThat(session.run("DELETE FROM customers WHERE id = -1").rowCount())
                .isOne();
    }

    @Test
    void keepsTheStartOfAHugeResultAndDrawsOnlyWhatIsInView() {
        console.run("SELECT generate_series(1, 150000) AS n");
        browser.expect("#summary", "150,000 rows", "keeps the first 100,000");

        browser.find(".grid").sendKeys(Keys.chord(Keys.CONTROL, Keys.END));

        assertThat(console.cells()).hasSizeLessThan(50).endsWith("100000");
        browser.expect(".value", "row 100,000", "100000");
    }

    @Test
    void aResultThatEndsInAnErrorDoesNotLookWhole() {
        console.attempt("SELECT repeat('x', 100), 1 / (20000 - n) FROM generate_series(1, 20000) n");

        browser.expect(".problem", "division by zero", "22012");
        browser.expect("#summary", "Incomplete");
        assertThat(browser.texts("#download")).isEmpty();
    }

    @Test
    void showsTheTransactionAndWhereAnErrorIs() throws Exception {
        console.run("BEGIN; DELETE FROM customers");
        browser.expect("#transaction", "In a transaction");
        browser.expect("#summary", "10 rows");

        console.attempt("SELECT 1;\nSELECT '🐘', nam FROM customers");
        browser.expect(".problem", "column \"nam\" does not exist", "Line 2, column 13", "Hint: Perhaps", "42703");
        assertThat(browser.texts(".problem mark")).containsExactly("nam");
        browser.expect("#transaction", "Transaction failed");
        browser.screenshot("console-error");

        console.run("ROLLBACK; SELECT count(*) FROM customers");
        assertThat(console.cells()).containsExactly("10");
        browser.expect("#transaction", "No transaction");
    }

    @Test
    void cancelsAndDoesNotCarryOnInANewSession() {
        String mark = Servers.uniqueName("mark");
        console.start("SELECT pg_sleep(3600) AS " + mark);
        String id = Browser.eventually("the query")
                .until(() -> sessionsRunning(mark), found -> !found.isEmpty())
                .getFirst();
        browser.click("#cancel");
        console.awaitOutput();
        browser.expect(".problem", "57014");

        console.run("BEGIN");
        cluster.admin().delete("/v1/sessions/" + id);
        console.attempt("DELETE FROM " + session.schema() + ".customers");

        browser.expect(".problem", "rolled back", "This statement did not run");
        assertThat(session.run("SELECT count(*) FROM customers").value()).isEqualTo("10");
    }

    @Test
    void drawsAPlanWithRowsAndTime() throws Exception {
        console.press("#analyze", "SELECT name, count(*) FROM orders JOIN customers c ON c.id = customer GROUP BY 1");

        assertThat(browser.texts(".stage")).hasSize(3).allMatch(text -> text.matches("(?s).* rows.*\\d m?s.*"));
        browser.expect(".stage", "1. Read", "customers", "10 rows");
        assertThat(browser.texts(".flow"))
                .extracting(text -> text.replaceAll(" .*", ""))
                .containsExactly("broadcast", "gather", "result");
        browser.click(".stage");
        browser.expect(".plan aside", "Stage 1", "not on the distribution key", "Seq Scan on customers");
        console.useTheme("dark");
        browser.screenshot("console-plan-dark");
        console.useTheme("light");

        console.press("#explain", "EXPLAIN ANALYZE SELECT count(*) FROM pg_class");
        browser.expect(".plan", "catalog", "not run", "pg_class");
    }

    @Test
    void explainingChangesNothing() {
        console.press("#analyze", "DELETE FROM orders; COMMIT; DELETE FROM customers WHERE name <> ';' /* ; */;");
        browser.expect(".stage", "Delete", "customers", "10 rows");
        browser.expect("#transaction", "No transaction");

        console.run("BEGIN; DELETE FROM orders WHERE id > 5");
        console.press("#analyze", "DELETE FROM orders");
        browser.expect(".stage", "Delete", "5 rows");
        console.press("#explain", "SELECT nothing");
        browser.expect(".problem", "Line 1, column 8");

        console.run("SELECT count(*), (SELECT count(*) FROM customers) FROM orders");
        assertThat(console.cells()).containsExactly("5", "10");
        console.run("ROLLBACK");
    }

    @Test
    void cancelsAnotherClientsQuery() throws Exception {
        String mark = Servers.uniqueName("mark");
        try (HowdahSession other = cluster.session()) {
            CompletableFuture<Answer.Failed> sleeper = CompletableFuture.supplyAsync(
                    () -> other.fail("SELECT pg_sleep(3600), '" + MARKUP + "' AS " + mark));
            console.open("queries");
            browser.expect("tr", mark, MARKUP);
            browser.screenshot("console-queries");

            int row = 1
                    + browser.texts(".statement").stream()
                            .takeWhile(sql -> !sql.contains(mark))
                            .toList()
                            .size();
            browser.click("tr:nth-child(" + row + ") button");

            assertThat(sleeper.join().sqlState()).isEqualTo("57014");
        }
    }

    @Test
    void advisesOnLocalTables() throws Exception {
        try (HowdahSession owner = cluster.sessionInNewSchema()) {
            owner.run("""
                    CREATE TABLE firms (id int PRIMARY KEY);
                    CREATE TABLE "<b>staff" (id int PRIMARY KEY, firm_id int REFERENCES firms)
                    """);

            console.open("advice");
            browser.expect("tr", "<b>staff", "local");
            browser.find("#tenant-column").sendKeys("firm_id");
            browser.click(".page > header button");
            browser.expect("tr", "<b>staff", "hashed", "Costs a second server: unique index <b>staff_pkey");
            browser.expect("#advice-sql", "create_distributed_table('" + owner.schema() + ".firms', 'id')");
            browser.screenshot("console-advice");
        }
    }

    @Test
    void showsSkewAndRebalancesFromTheDryRun() throws Exception {
        try (HowdahSession owner = cluster.sessionInNewSchema()) {
            owner.run("""
                    CREATE TABLE skewed (id int);
                    SELECT create_distributed_table('skewed', 'id', colocate_with => 'none', shard_count => 16);
                    INSERT INTO skewed SELECT generate_series(1, 4000)
                    """);
            String table = owner.schema() + ".skewed";
            try (PostgresSession worker = cluster.connect("worker-2")) {
                worker.run("DELETE FROM " + table);
            }
            String group =
                    cluster.admin().get("/v1/tables/" + table).path("group").toString();

            console.open("groups");
            browser.expect("tr", table, "hashed by id", "2.00×");
            browser.screenshot("console-groups");
            browser.click("a[href='#workers/" + group + "']");
            browser.expect(".shard-map", table, "2.00×");
            browser.expect("tr[data-key=worker-2]", "active");
            assertThat(browser.texts(".shards i")).hasSize(16);
            assertThat(browser.texts(".lane ~ .lane .shade-0")).hasSize(8);

            browser.click("#dry-run");
            browser.expect("#rebalance tr", group, "worker-1", "worker-2", "shards");
            browser.screenshot("console-shards");
            browser.click("#start-rebalance");

            browser.expect("tbody tr:first-child", "Rebalance", "succeeded", "rows moved");
            assertThat(cluster.admin().get("/v1/tables/" + table).path("skew").asDouble())
                    .isLessThan(1.3);
        }
    }

    @Test
    void cancelsAJobThatWaits() throws Exception {
        Admin admin = new Admin(cluster.admin());
        try (HowdahSession writer = cluster.session().inSchema(session.schema())) {
            writer.run("BEGIN; DELETE FROM orders WHERE id = 1");
            String id = admin.moveAway(admin.shard(session.schema() + ".orders", 1))
                    .path("id")
                    .asString();
            String row = "tr[data-key='" + id + "']";

            console.open("jobs");
            browser.expect(row, "Move", "running", "0 of 1 shard", "Waiting");
            browser.screenshot("console-jobs");
            browser.click(row + " button");

            browser.expect(row, "cancelled");
        }
    }

    @Test
    void showsAnImportsLagAndFinishesIt() throws Exception {
        session.run("CREATE TABLE imported (id int PRIMARY KEY) DISTRIBUTED BY (id)");
        try (SourceDatabase database = SourceDatabase.create();
                PostgresSession source = database.connect()) {
            source.run("""
                    CREATE SCHEMA %1$s; SET search_path = %1$s;
                    CREATE TABLE imported (id int PRIMARY KEY);
                    INSERT INTO imported VALUES (1), (2)
                    """.formatted(session.schema()));
            String id = cluster.admin()
                    .post("/v1/imports", Map.of("url", database.url(), "follow", true))
                    .path("id")
                    .asString();
            String row = "tr[data-key='" + id + "']";

            console.open("jobs");
            browser.expect(row, "Import", database.name(), "2 of 2 rows", "ms behind", "log to apply");
            source.run("INSERT INTO imported VALUES (3)");
            browser.expect(row, "1 change applied");
            browser.screenshot("console-import");
            browser.click(row + " button.primary");

            browser.expect(row, "succeeded", "3 rows imported");
        } finally {
            session.run("DROP TABLE imported");
        }
    }

    @Test
    void showsEachSegmentsHealth() throws Exception {
        String server = Servers.uniqueName("segment");
        try (OracleDatabase database = OracleDatabase.create();
                PostgresSession segment = database.connect()) {
            segment.run("CREATE TABLE sales (id int)");
            for (String name : List.of(server + "_a", server + "_b")) {
                session.run("""
                        CREATE SERVER %1$s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%2$d', dbname '%3$s');
                        CREATE USER MAPPING FOR CURRENT_USER SERVER %1$s OPTIONS (user '%4$s', password %5$s)
                        """.formatted(
                                name,
                                database.server().port(),
                                database.name(),
                                OracleDatabase.USER,
                                Quote.literal(OracleDatabase.PASSWORD)));
            }
            session.run("""
                    CREATE FOREIGN TABLE "All <b>/;%%\\sales?" (id int) SERVER %1$s_a OPTIONS (schema_name 'public', table_name 'sales');
                    ADD FOREIGN SEGMENT FROM SERVER %1$s_a INTO "All <b>/;%%\\sales?";
                    ADD FOREIGN SEGMENT FROM SERVER %1$s_b OPTIONS (table_name 'missing') INTO "All <b>/;%%\\sales?"
                    """.formatted(server));

            console.open("foreign");

            browser.expect(".card", "All <b>/;%\\sales?", "1 of 2 healthy");
            browser.expect("tr", server + "_a", "healthy");
            browser.expect("tr", server + "_b", "failing", "missing");
            browser.screenshot("console-foreign");

            segment.run("CREATE TABLE missing (id int)");
            browser.click(".page > header button");
            browser.expect(".card .badge.good", "2 of 2 healthy");
        } finally {
            session.run("DROP SERVER IF EXISTS %1$s_a CASCADE; DROP SERVER IF EXISTS %1$s_b CASCADE".formatted(server));
        }
    }

    @Test
    void theQueryTokenIsToldWhatNeedsTheAdmins() throws Exception {
        String token = cluster.spec().secrets().queryToken();
        browser.click("#sign-out");
        console.signIn("wrong");
        browser.expect(".problem", "does not know that token");
        browser.screenshot("console-sign-in");
        console.signIn(token);
        browser.expect("#role", "Query token");

        console.open("workers");
        browser.expect(".needs-admin", "rebalance", "needs the admin token");
        assertThat(browser.texts("#dry-run")).isEmpty();
        console.open("jobs");
        browser.expect(".needs-admin", "Cancelling a job needs the admin token");
        Browser.eventually("the call for jobs").untilAsserted(() -> {
            Object addresses =
                    browser.driver().executeScript("return performance.getEntries().map(entry => entry.name)");
            assertThat(addresses + browser.driver().getCurrentUrl())
                    .contains("/v1/jobs")
                    .doesNotContain(token);
        });

        browser.click(".needs-admin button");
        signInAsAdmin();
    }

    @Test
    void aRolesTokenIsShownOnlyThePagesThatItCanUse() {
        String role = session.schema() + "_analyst";
        session.run("CREATE USER " + role);
        console.open("workers");
        browser.click("#sign-out");
        try {
            console.signIn(cluster.withTokenFor(role).token());
            browser.expect("#role", "Role " + role);
            assertThat(browser.texts("nav > a")).containsExactly("SQL", "Schema", "Running queries", "Statements");

            console.run("SELECT current_user");
            assertThat(console.cells()).containsExactly(role);
            console.attempt("TABLE " + session.schema() + ".orders");
            browser.expect(".problem", "permission denied", "42501");
            console.open("schema");
            browser.expect(".branches", "public");
            assertThat(browser.texts(".page .problem, .branches summary"))
                    .noneMatch(text -> text.contains(session.schema()));
            console.open("queries");
            browser.expect(".page", "the role's own", "Nothing is running");
        } finally {
            browser.click("#sign-out");
            signInAsAdmin();
            cluster.dropRoles(role);
        }
    }

    @Test
    void thePageMayLoadOnlyFromItsOwnOrigin() throws Exception {
        for (String path : List.of("/", "/index.html")) {
            assertThat(cluster.spec()
                            .url()
                            .resolve(path)
                            .toURL()
                            .openConnection()
                            .getHeaderField("Content-Security-Policy"))
                    .startsWith("default-src 'none'")
                    .contains("connect-src 'self'", "require-trusted-types-for 'script'")
                    .doesNotContain("unsafe", "*");
        }
    }

    private static List<String> sessionsRunning(String text) {
        return cluster.admin()
                .get("/v1/queries")
                .path("items")
                .valueStream()
                .filter(query -> query.path("sql").asString().contains(text))
                .map(query -> query.path("session").asString())
                .toList();
    }
}
