package io.howdah.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Browser;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** What a user does in the console. */
record Console(Browser browser) {
    void signIn(String token) {
        browser.find("#token").sendKeys(token, Keys.ENTER);
    }

    void open(String page) {
        browser.click("nav a[href='#" + page + "']");
    }

    /** Pastes over the editor's text, since typing is slow and WebDriver cannot type every character. */
    WebElement write(String sql) {
        WebElement editor = browser.find("#editor");
        browser.driver().executeScript("arguments[0].focus(); arguments[0].select()", editor);
        browser.driver().executeCdpCommand("Input.insertText", Map.of("text", sql));
        return editor;
    }

    void start(String sql) {
        write(sql).sendKeys(Keys.chord(Keys.CONTROL, Keys.ENTER));
    }

    /** Runs a statement that may fail. */
    void attempt(String sql) {
        start(sql);
        awaitOutput();
    }

    void run(String sql) {
        attempt(sql);
        assertThat(browser.texts(".output .problem")).isEmpty();
    }

    void press(String button, String sql) {
        write(sql);
        browser.click(button);
        awaitOutput();
    }

    void awaitOutput() {
        browser.find(".output[aria-busy=false]");
    }

    /** The cells that the grid has drawn. */
    List<String> cells() {
        return browser.texts("[role=gridcell]");
    }

    void useTheme(String theme) {
        browser.driver()
                .executeCdpCommand(
                        "Emulation.setEmulatedMedia",
                        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
    }
}
