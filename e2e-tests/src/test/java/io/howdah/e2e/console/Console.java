package io.howdah.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Browser;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.Alert;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** What a user does in the console. */
record Console(Browser browser) {
    static final Dimension DESKTOP = new Dimension(1280, 860);
    static final Dimension PHONE = new Dimension(375, 700);

    void visit(URI coordinator, String token) {
        browser.driver().get(coordinator + "/");
        signIn(token);
    }

    /** Signs out, and leaves the tab blank. */
    void leave() {
        browser.click("#sign-out");
        browser.find("#token");
        browser.driver().get("about:blank");
    }

    void signIn(String token) {
        browser.find("#token").sendKeys(token, Keys.ENTER);
    }

    void open(String page) {
        browser.click("nav a[href='#" + page + "']");
    }

    /** Pastes over the editor's text, since typing is slow and WebDriver cannot type every character. */
    WebElement write(String sql) {
        WebElement editor = editor();
        browser.driver().executeScript("""
                const [editor, sql] = arguments;
                const clipboardData = new DataTransfer();
                clipboardData.setData('text/plain', sql);
                editor.focus();
                editor.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', ctrlKey: true }));
                editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
                """, editor, sql);
        return editor;
    }

    /** All of the editor's text, of which only the lines in view are elements. */
    String text() {
        return (String) browser.driver().executeScript("""
                return import('./console/lib/codemirror-view.js')
                  .then(({ EditorView }) => EditorView.findFromDOM(arguments[0]).state.doc.toString())
                """, editor());
    }

    void type(CharSequence... keys) {
        new Actions(browser.driver()).sendKeys(keys).perform();
    }

    /** Types the keys, and takes the first completion with Tab. */
    void complete(String keys, String expected) {
        type(keys);
        Browser.eventually(expected)
                .untilAsserted(() -> assertThat(completions()).first().isEqualTo(expected));
        type(Keys.TAB);
    }

    void awaitCompletion(String expected) {
        Browser.eventually(expected)
                .untilAsserted(() -> assertThat(completions()).contains(expected));
    }

    private List<String> completions() {
        return inEditor(".cm-tooltip:not(.cm-tooltip-autocomplete-disabled) .cm-completionLabel").stream()
                .map(WebElement::getText)
                .toList();
    }

    private WebElement editor() {
        return inEditor(".cm-content").getFirst();
    }

    private List<WebElement> inEditor(String css) {
        return browser.find("#editor").getShadowRoot().findElements(By.cssSelector(css));
    }

    /** @param count 2 for the second click of a double click */
    void click(String css, int count) {
        Rectangle box = browser.find(css).getRect();
        for (String type : List.of("mousePressed", "mouseReleased")) {
            browser.driver()
                    .executeCdpCommand(
                            "Input.dispatchMouseEvent",
                            Map.of(
                                    "type",
                                    type,
                                    "x",
                                    box.x + 5,
                                    "y",
                                    box.y + 5,
                                    "button",
                                    "left",
                                    "clickCount",
                                    count));
        }
    }

    /** Presses Enter and does not let go, where the focus is. */
    void holdEnter(boolean control, boolean repeat) {
        browser.driver()
                .executeCdpCommand(
                        "Input.dispatchKeyEvent",
                        Map.of(
                                "type",
                                "keyDown",
                                "key",
                                "Enter",
                                "windowsVirtualKeyCode",
                                13,
                                "text",
                                control ? "" : "\r",
                                "modifiers",
                                control ? 2 : 0,
                                "autoRepeat",
                                repeat));
    }

    /** Presses a button that saves a file, and gives the file's text. */
    String download(String button, Path file) throws IOException {
        browser.driver()
                .executeCdpCommand(
                        "Browser.setDownloadBehavior",
                        Map.of(
                                "behavior",
                                "allow",
                                "downloadPath",
                                file.getParent().toString()));
        browser.click(button);
        Browser.eventually("the download").untilAsserted(() -> assertThat(file).isNotEmptyFile());
        return Files.readString(file);
    }

    Alert question() {
        return Browser.eventually("a question")
                .until(() -> browser.driver().switchTo().alert(), alert -> true);
    }

    void resize(Dimension window) {
        browser.driver()
                .executeCdpCommand(
                        "Emulation.setDeviceMetricsOverride",
                        Map.of(
                                "width",
                                window.width,
                                "height",
                                window.height,
                                "deviceScaleFactor",
                                1,
                                "mobile",
                                false));
    }

    /** Whether it can be pressed with no scrolling. */
    boolean isOnScreen(String css) {
        return Boolean.TRUE.equals(browser.driver().executeScript("""
                const { right, top } = arguments[0].getBoundingClientRect();
                return arguments[0].checkVisibility() && right <= innerWidth && top < innerHeight
                """, browser.find(css)));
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
