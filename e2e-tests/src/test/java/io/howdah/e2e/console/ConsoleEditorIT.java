package io.howdah.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The editor's text, its help, and what the tab keeps. */
class ConsoleEditorIT extends ConsoleTab {
    @Test
    void theTextOutlastsAReloadAndAnotherTokenButNotSigningOut() throws Exception {
        String text = "SELECT 'é🐘' -- a long script\n".repeat(2000);
        console.write(text);
        browser.driver().navigate().refresh();
        assertThat(console.text()).isEqualTo(text);

        browser.click("#sign-out");
        console.signIn(cluster.spec().secrets().queryToken());
        assertThat(console.text()).doesNotContain("long script");
        browser.screenshot("console-first");
        browser.click("#run");
        console.awaitOutput();
        browser.expect(".grid", "PostgreSQL 18");

        console.write("SELECT 'kept'");
        console.open("tenants");
        browser.click(".needs-admin button");
        signInAsAdmin();
        console.open("sql");
        assertThat(console.text()).isEqualTo("SELECT 'kept'");

        browser.click("#example");
        console.awaitOutput();
        assertThat(console.cells()).startsWith("click", "3334");
        assertThat(console.text()).startsWith("SELECT 'kept'\n\nCREATE TABLE");
        console.run("DROP TABLE example_events");
    }

    @Test
    void choosingToStayKeepsTheTokenAndTheTransaction() {
        console.run("BEGIN");
        browser.click("#sign-out");
        console.question().dismiss();

        browser.expect("#transaction", "In a transaction");
        console.run("ROLLBACK");
        browser.driver().navigate().refresh();
        browser.expect("#role", "Admin token");
        assertThat(console.text()).isEqualTo("ROLLBACK");
    }

    @Test
    void completesTablesAndColumnsThatWereJustMade() throws Exception {
        console.run("CREATE TABLE \"Line Items\" (\"Unit Price\" int, \"%s\" int)".formatted(MARKUP));

        console.write("SELECT * FROM ");
        console.complete("Lin", "Line Items");
        console.complete(" l JOIN " + session.schema() + ".cust", "customers");
        console.complete(" c ON c.na", "name");
        console.type(" = l.");
        console.awaitCompletion(MARKUP);
        browser.screenshot("console-completion");
        console.type(Keys.ESCAPE, Keys.BACK_SPACE, Keys.BACK_SPACE);
        console.complete("Unit", "Unit Price");

        assertThat(console.text())
                .isEqualTo("SELECT * FROM \"Line Items\" l JOIN %s.customers c ON c.name = \"Unit Price\""
                        .formatted(session.schema()));
    }

    @Test
    void theHistoryOutlastsAReloadAndGivesARunBack() throws Exception {
        String sql = "SELECT '" + MARKUP + "' AS remembered";
        console.run(sql);
        console.attempt("SELECT forgotten");
        browser.driver().navigate().refresh();

        browser.click("#open-history");
        browser.expect(".run:first-child", "SELECT forgotten", "failed", "does not exist");
        browser.screenshot("console-history");
        browser.find("#history input").sendKeys("REMEMBER");
        assertThat(browser.texts(".run code")).containsExactly(sql);
        browser.click(".run");
        browser.click("#run");
        console.awaitOutput();

        assertThat(console.cells()).containsExactly(MARKUP);
        assertThat(console.text()).startsWith("SELECT forgotten");
    }

    @Test
    void aSessionThatHasExpiredSaysSoAndRunsNothing() {
        String table = session.schema() + ".customers";
        console.run("SET idle_in_transaction_session_timeout = '200ms'; BEGIN; UPDATE customers SET name = 'lost'");
        // This waits until the expiry has freed the rows.
        session.run("SELECT FROM customers FOR UPDATE");
        console.open("queries");
        console.open("sql");
        browser.expect("#transaction", "Session ended");

        console.attempt("DELETE FROM " + table);

        browser.expect(".problem", "expired", "rolled back", "This statement did not run");
        console.run("SELECT count(*) FROM " + table + " WHERE name <> 'lost'");
        assertThat(console.cells()).containsExactly("10");
    }
}
