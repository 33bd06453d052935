package io.howdah.worker.monitor;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.node.Node;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/**
 * Serves probes and metrics at the paths that a coordinator has them. It uses the JDK's server, since Actuator and a
 * web stack would slow the start of every worker, even one without this port.
 */
@Component
@ConditionalOnProperty("management.server.port")
final class ManagementServer implements AutoCloseable {
    private static final String METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private final Node node;
    private final ApplicationAvailability availability;
    private final HttpServer server;
    private volatile boolean stopping;

    ManagementServer(
            @Value("${management.server.address:${spring.grpc.server.address}}") String address,
            @Value("${management.server.port}") int port,
            Node node,
            ApplicationAvailability availability,
            List<MeterBinder> meters)
            throws IOException {
        this.node = node;
        this.availability = availability;
        meters.forEach(binder -> binder.bindTo(registry));
        List.of(collections, new JvmMemoryMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        server = HttpServer.create(new InetSocketAddress(address, port), 0, "/", this::serve);
        server.setExecutor(Thread::startVirtualThread);
        server.start();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(HTTP_BAD_METHOD, -1);
                return;
            }
            switch (exchange.getRequestURI().getPath()) {
                case "/actuator/health/liveness" -> sendHealth(exchange, true);
                case "/actuator/health/readiness" -> sendHealth(exchange, isReady());
                case "/actuator/prometheus" -> send(exchange, HTTP_OK, METRICS_TYPE, registry.scrape());
                default -> exchange.sendResponseHeaders(HTTP_NOT_FOUND, -1);
            }
        }
    }

    private boolean isReady() {
        if (stopping || availability.getReadinessState() != ReadinessState.ACCEPTING_TRAFFIC) {
            return false;
        }
        try {
            node.administer(Steps.sql("SELECT 1", List.of()));
            return true;
        } catch (SqlError e) {
            return false;
        }
    }

    private static void sendHealth(HttpExchange exchange, boolean up) throws IOException {
        String body = up ? "{\"status\":\"UP\"}" : "{\"status\":\"OUT_OF_SERVICE\"}";
        send(exchange, up ? HTTP_OK : HTTP_UNAVAILABLE, "application/json", body);
    }

    private static void send(HttpExchange exchange, int status, String type, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    /** This comes before running work is waited for, and {@link #close} after. */
    @EventListener(ContextClosedEvent.class)
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void turnUnready() {
        stopping = true;
    }

    @Override
    public void close() {
        server.stop(0);
        collections.close();
        registry.close();
    }
}
