package io.howdah.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** One reading of a coordinator's Prometheus metrics. */
record Metrics(List<String> lines) {
    static Metrics read(ApiClient api) throws IOException {
        try (InputStream body = api.send(api.request("/actuator/prometheus").setHeader("Accept", "text/plain"))
                .body()) {
            return new Metrics(new String(body.readAllBytes(), UTF_8).lines().toList());
        }
    }

    /** How much a counter has risen, over all of its labels. */
    double since(Metrics earlier, String name) {
        return total(name) - earlier.total(name);
    }

    private double total(String name) {
        return lines.stream()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
