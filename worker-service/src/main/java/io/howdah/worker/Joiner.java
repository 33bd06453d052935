package io.howdah.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.node.exchange.Peers;
import io.howdah.node.exchange.Tls;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Asks a coordinator to take this worker in, until it is a member or is told that it was removed. */
@Component
final class Joiner {
    private static final Logger LOG = LoggerFactory.getLogger(Joiner.class);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(500);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    private final Settings settings;
    private final String secret;
    private final HttpClient.Builder client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(5));
    private final Thread asking = Thread.ofVirtual().name("joiner").unstarted(this::askUntilAnswered);

    /**
     * @param coordinator a base URL. Without one, an administrator adds the worker
     * @param address the host and port at which others reach this worker
     */
    @ConfigurationProperties("howdah.join")
    record Settings(
            @DefaultValue("") String coordinator,
            @DefaultValue("") String name,
            @DefaultValue("") String address) {
        Settings {
            if (!coordinator.isEmpty()) {
                Assert.isTrue(
                        coordinator.matches("https?://.+")
                                && URI.create(coordinator).getHost() != null,
                        "howdah.join.coordinator must be an http or https URL");
                Assert.hasText(name, "howdah.join.name is not set");
                Assert.hasText(address, "howdah.join.address is not set");
            }
        }

        URI call() {
            return URI.create(coordinator.replaceFirst("/$", "") + "/internal/join?name="
                    + URLEncoder.encode(name, UTF_8) + "&address=" + URLEncoder.encode(address, UTF_8));
        }
    }

    Joiner(Settings settings, WorkerProperties properties, Tls tls, SslBundles bundles) {
        this.settings = settings;
        this.secret = properties.secret();
        tls.bundleIn(bundles).ifPresent(bundle -> {
            Assert.isTrue(
                    !settings.coordinator().startsWith("http:"),
                    "with howdah.tls.bundle, howdah.join.coordinator must be an https URL");
            client.sslContext(bundle.createSslContext());
        });
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        if (!settings.coordinator().isEmpty()) {
            asking.start();
        }
    }

    @EventListener(ContextClosedEvent.class)
    void stop() {
        asking.interrupt();
    }

    private void askUntilAnswered() {
        try (HttpClient http = client.build()) {
            for (long pause = SHORTEST_PAUSE.toMillis();
                    !ask(http);
                    pause = Math.min(pause * 3 / 2, LONGEST_PAUSE.toMillis())) {
                Thread.sleep(pause);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether there is nothing more to ask. */
    private boolean ask(HttpClient http) throws InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(settings.call())
                .header(Peers.JOIN_SECRET, secret)
                .timeout(Duration.ofMinutes(1))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        HttpResponse<String> reply;
        try {
            reply = http.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            LOG.warn(
                    "Waiting for a coordinator at {}: {}",
                    settings.coordinator(),
                    NestedExceptionUtils.getMostSpecificCause(e).toString());
            return false;
        }
        switch (reply.statusCode()) {
            case 200 -> LOG.info("This worker is a member of the cluster, as {}", settings.name());
            case 202 -> LOG.info("This worker is joining. `howdah jobs` shows how far it is");
            case 410 -> LOG.warn("This worker stays out of the cluster: {}", reply.body());
            case 503 -> LOG.warn("This worker cannot join yet: {}", reply.body());
            default -> LOG.error("This worker is refused, and will ask again: {}", reply.body());
        }
        return reply.statusCode() == 200 || reply.statusCode() == 410;
    }
}
