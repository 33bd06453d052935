package io.howdah.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import io.howdah.cli.os.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** A headless Chromium. Where there is none, the test that asks for it is skipped, except in CI. */
public record Browser(ChromeDriver driver) implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static Browser shared;

    /** One that lasts for the run. Leave it on a blank page. */
    public static synchronized Browser shared() {
        if (shared == null) {
            shared = open();
            Servers.atExit(shared);
        }
        return shared;
    }

    public static Browser open() {
        Optional<Path> chromium = program("chromium", "chromium-browser", "google-chrome");
        Optional<Path> driver = program("chromedriver");
        boolean found = chromium.isPresent() && driver.isPresent();
        String reason = "this test needs chromium and chromedriver on PATH";
        assumeTrue(found || "true".equals(System.getenv("CI")), reason);
        assertThat(found).as(reason).isTrue();

        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow().toFile())
                .addArguments(
                        "--headless",
                        "--window-size=1280,1600",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        // A page must work with nothing from elsewhere.
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (new UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox");
        }
        return new Browser(new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(driver.orElseThrow().toFile())
                        .build(),
                options));
    }

    /** Waits for an element to be shown. */
    public WebElement find(String css) {
        return eventually(css).until(() -> driver.findElement(By.cssSelector(css)), WebElement::isDisplayed);
    }

    /** Clicks as soon as the element is there and nothing covers it. */
    public void click(String css) {
        eventually(css)
                .untilAsserted(() -> driver.findElement(By.cssSelector(css)).click());
    }

    /** Waits until some element that matches has all of these texts. */
    public void expect(String css, String... texts) {
        eventually(css)
                .untilAsserted(() -> assertThat(texts(css))
                        .anySatisfy(text -> assertThat(text).contains(texts)));
    }

    /** The text of each element that matches, all read at one moment. */
    public List<String> texts(String css) {
        List<?> texts = (List<?>) driver.executeScript(
                "return Array.from(document.querySelectorAll(arguments[0]), e => e.innerText)", css);
        return texts.stream().map(String::valueOf).toList();
    }

    public static ConditionFactory eventually(String what) {
        return await(what)
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptionsInstanceOf(WebDriverException.class);
    }

    /** Saves the window as {@code e2e-tests/target/screenshots/<name>.png}. */
    public void screenshot(String name) throws IOException {
        Path directory = Files.createDirectories(Servers.CHECKOUT.resolve("e2e-tests/target/screenshots"));
        Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static Optional<Path> program(String... names) {
        return Stream.of(names)
                .flatMap(name -> Commands.onPath(name, System.getenv()).stream())
                .findFirst();
    }
}
