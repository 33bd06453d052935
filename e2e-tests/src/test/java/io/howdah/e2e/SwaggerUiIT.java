package io.howdah.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.e2e.harness.Browser;
import io.howdah.e2e.harness.HowdahSession;
import io.howdah.e2e.harness.TestCluster;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class SwaggerUiIT {
    private static final String QUERY = ".opblock-post:has([data-path='/v1/query']) ";

    @Test
    void runsADistributedQuery() throws Exception {
        TestCluster cluster = TestCluster.shared();
        try (Browser browser = Browser.open();
                HowdahSession session = cluster.sessionInNewSchema()) {
            session.run("CREATE TABLE numbers (n int) DISTRIBUTED BY (n)");
            session.run("INSERT INTO numbers SELECT generate_series(1, 100)");
            String sql = "SELECT sum(n) FROM " + session.schema() + ".numbers";

            browser.driver().get(cluster.spec().url() + "/swagger-ui.html");
            browser.click(".auth-wrapper .authorize");
            browser.find(".auth-container input")
                    .sendKeys(cluster.spec().secrets().queryToken());
            browser.click(".auth-container .authorize");
            browser.click(".auth-container .btn-done");

            browser.click(QUERY + ".opblock-summary-control");
            browser.find(QUERY + ".try-out__btn");
            browser.driver()
                    .findElements(By.cssSelector(QUERY + ".try-out__btn:not(.cancel):not(.reset)"))
                    .forEach(WebElement::click);
            WebElement body = browser.find(QUERY + "textarea");
            browser.driver().executeScript("arguments[0].select()", body);
            body.sendKeys(JsonMapper.shared().writeValueAsString(Map.of("sql", sql)));
            browser.click(QUERY + ".execute");

            String shown = browser.find(QUERY + ".live-responses-table .highlight-code pre")
                    .getText();
            browser.screenshot("swagger-ui");
            JsonNode reply = JsonMapper.shared().readTree(shown);
            assertThat(reply.path("rows").toString()).as(shown).isEqualTo("[[\"5050\"]]");
            assertThat(reply.at("/stats/workers").asInt())
                    .isEqualTo(cluster.workers().size());
        }
    }
}
