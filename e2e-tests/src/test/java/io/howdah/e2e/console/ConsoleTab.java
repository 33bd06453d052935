package io.howdah.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Browser;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A class's tests share one tab. Each leaves it signed in as the admin, with no transaction open. */
abstract class ConsoleTab {
    static final String MARKUP = "<img src=x onerror=alert(1)>";

    static TestCluster cluster;
    static HowdahSession session;
    static Browser browser;
    static Console console;

    @BeforeAll
    static void signIn() throws Exception {
        // The tests stop servers, and a rebalance would move the shards of a borrowed cluster's other tables.
        cluster = TestCluster.killable();
        browser = Browser.shared();
        session = cluster.sessionInNewSchema();
        session.run("""
                CREATE TABLE orders (id int, customer int) DISTRIBUTED BY (id);
                CREATE TABLE customers (id int, name text) DISTRIBUTED BY (id);
                INSERT INTO orders SELECT g, g % 10 FROM generate_series(1, 2000) g;
                INSERT INTO customers SELECT g, 'customer ' || g FROM generate_series(0, 9) g;
                ANALYZE orders, customers
                """);
        console = new Console(browser);
        console.resize(Console.DESKTOP);
        console.visit(cluster.spec().url(), cluster.spec().secrets().adminToken());
    }

    @AfterAll
    static void leave() {
        // Without Chromium, nothing was opened.
        if (browser != null) {
            console.leave();
            session.close();
        }
    }

    @BeforeEach
    void openEditor() {
        console.open("sql");
        console.run("SET search_path = " + session.schema());
    }

    @AfterEach
    void noScriptFailedAndNothingWasBlocked() {
        assertThat(browser.driver().manage().logs().get(LogType.BROWSER).getAll())
                .extracting(LogEntry::getMessage)
                .allMatch(message -> message.contains("the server responded with a status of 4"));
    }

    static void signInAsAdmin() {
        console.signIn(cluster.spec().secrets().adminToken());
        browser.expect("#role", "Admin token");
    }
}
