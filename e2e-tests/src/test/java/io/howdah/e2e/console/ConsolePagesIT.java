package io.howdah.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.admin.Admin;
import io.howdah.e2e.harness.Answer;
import io.howdah.e2e.harness.Browser;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.PostgresSession;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The pages about the schema, and about what the cluster is doing. */
class ConsolePagesIT extends ConsoleTab {
    @Test
    void browsesTablesAndViews() throws Exception {
        session.run("""
                CREATE TABLE "<b>lines" (order_id int, "%s" numeric(8,2) NOT NULL DEFAULT 1, PRIMARY KEY (order_id), CHECK (order_id > 0))
                  DISTRIBUTED BY (order_id);
                CREATE TABLE countries (code text) DISTRIBUTED REPLICATED;
                CREATE VIEW regulars AS SELECT name FROM customers;
                CREATE MATERIALIZED VIEW totals AS SELECT customer, count(*) FROM orders GROUP BY 1 DISTRIBUTED BY (customer)
                """.formatted(MARKUP));
        console.open("schema");
        browser.find("#schema-search").sendKeys(session.schema() + ".");

        browser.click(".branches [title='<b>lines']");
        browser.expect(
                "#relation",
                "Hashed by order_id",
                "colocation group",
                "lines_pkey",
                "primary key",
                "CHECK (order_id > 0)");
        browser.expect("#relation tr", MARKUP, "numeric(8,2) not null");
        browser.screenshot("console-schema");
        browser.click(".branches [title=countries]");
        browser.expect("#relation", "Reference: every server has a copy");
        browser.click(".branches [title=totals]");
        browser.expect("#relation", "materialized view", "Hashed by customer", "GROUP BY");
        browser.click(".branches [title=regulars]");
        browser.expect("#relation", "regulars", "SELECT name");

        browser.click("#query-relation");
        browser.click("#run");
        console.awaitOutput();
        assertThat(console.cells()).hasSize(10);
    }

    @Test
    void rowsThatCannotBeCountedAreUnknown() throws Exception {
        String orders = "tr[data-key='" + session.schema() + ".orders']";
        console.open("groups");
        browser.expect(orders, "2,000");

        try (PostgresSession worker = cluster.connect("worker-2")) {
            worker.run("BEGIN; LOCK " + session.schema() + ".orders");
            browser.click(".page > header button");
            browser.expect("#unmeasured", "a table is locked");
            assertThat(browser.texts(orders + " td.right")).containsOnly("unknown");
            browser.expect("tr", session.schema() + ".customers", "10");
        }

        cluster.postgres("worker-2").stop();
        try {
            browser.click(".page > header button");
            browser.expect("tr", session.schema() + ".customers", "unknown");
            assertThat(browser.texts(orders + " td.right")).containsOnly("unknown");
            browser.screenshot("console-unknown");
        } finally {
            cluster.restart();
        }
    }

    @Test
    void leadsFromAWaitingJobToItsBlockerAndEndsThat() throws Exception {
        Admin admin = new Admin(cluster.admin());
        session.run("""
                CREATE TABLE bills (id int);
                SELECT create_distributed_table('bills', 'id', colocate_with => 'none', shard_count => 2);
                INSERT INTO bills VALUES (1)
                """);
        try (PostgresSession writer = cluster.wireSession()) {
            writer.run("SET application_name = 'billing'");
            writer.run("BEGIN");
            writer.run("DELETE FROM %s.bills WHERE id = 1 /* %s */ AND true".formatted(session.schema(), MARKUP));
            String job = "tr[data-key='"
                    + admin.moveAway(admin.shard(session.schema() + ".bills", 1))
                            .path("id")
                            .asString() + "']";

            console.open("jobs");
            browser.expect(job, "The lock is held by", "billing", "DELETE FROM");
            browser.screenshot("console-blocker");
            browser.click(job + " .blocker a");
            browser.expect("tr.sought", "howdah_user", "billing", "idle in transaction", "blocks 1 other", MARKUP);
            browser.screenshot("console-transactions");
            browser.click("tr.sought button");
            console.question().accept();

            console.open("jobs");
            browser.expect(job, "succeeded");
            assertThat(browser.find(job + " .meter i").getCssValue("background-color"))
                    .as("a finished job's bar has its badge's colour")
                    .isEqualTo(browser.find(job + " .badge").getCssValue("color"));
            assertThat(session.run("SELECT FROM bills WHERE id = 1").rowCount()).isOne();
        }
    }

    @Test
    void findsTheSlowStatementAndTheBusyTenant() throws Exception {
        String lookup = "SELECT name FROM customers WHERE id = 7";
        // Planning it must not make it the slow one.
        session.run(lookup);
        cluster.admin().delete("/v1/tenants");
        console.open("statements");
        browser.click("#reset");
        console.question().accept();
        browser.find("#reset:not([aria-disabled])");
        session.run("SELECT pg_sleep(1), 'a secret' AS \"%s\"".formatted(MARKUP));
        for (int i = 0; i < 5; i++) {
            session.run(lookup);
        }

        browser.click(".page > header button");
        browser.expect("tbody tr:first-child", "pg_sleep(?)", MARKUP);
        assertThat(browser.texts(".page").getFirst()).doesNotContain("a secret");
        browser.screenshot("console-statements");
        browser.click("#sort [value=calls]");
        browser.expect("tbody tr:first-child", "customers WHERE id = ?", "routed");

        console.open("tenants");
        browser.expect("tbody tr:first-child", "7 in group", session.schema() + ".customers");
        browser.screenshot("console-tenants");
    }

    @Test
    void chartsThroughputAndLatency() throws Exception {
        console.open("load");

        Browser.eventually("a step with statements").untilAsserted(() -> {
            session.run("SELECT pg_sleep(0.11)");
            assertThat(browser.texts(".key"))
                    .anyMatch(key -> key.matches("all [1-9][\\d.]*"))
                    .anyMatch(key -> key.matches("median \\d{3} ms"));
        });

        assertThat(browser.find(".card:last-child path.warn").getDomAttribute("d"))
                .startsWith("M");
        browser.screenshot("console-load");
    }

    @Test
    void onAPhoneCancelIsOnTheScreen() throws Exception {
        console.resize(Console.PHONE);
        try (HowdahSession other = cluster.session()) {
            assertThat(console.isOnScreen("#cancel")).isTrue();
            CompletableFuture<Answer.Failed> sleeper =
                    CompletableFuture.supplyAsync(() -> other.fail("SELECT pg_sleep(3600) AS " + "long".repeat(15)));
            console.open("queries");
            browser.expect("tr", "longlong");

            assertThat(console.isOnScreen("td.actions button")).isTrue();
            browser.screenshot("console-phone");
            browser.click("td.actions button");
            assertThat(sleeper.join().sqlState()).isEqualTo("57014");
        } finally {
            console.resize(Console.DESKTOP);
        }
    }
}
