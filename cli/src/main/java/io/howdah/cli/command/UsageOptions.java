package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** Chooses and prints the costliest statements or keys. */
final class UsageOptions {
    private static final List<String> FIGURES =
            List.of("calls", "errors", "totalMs", "meanMs", "maxMs", "rows", "bytesMoved", "plans");

    @Option(
            names = "--sort",
            paramLabel = "FIGURE",
            description = "time (default), calls, mean, max, rows, bytes or errors.")
    private String sort = "time";

    @Option(names = "--limit", paramLabel = "N", description = "How many to list (default: 20).")
    private int limit = 20;

    /** The two lists are the members to show before and after the figures. */
    void print(ApiClient api, String path, List<String> before, List<String> after) {
        JsonNode reply = api.get(path + "?sort=" + ApiClient.encode(sort) + "&limit=" + limit);
        Listing.print(
                reply.path("items"),
                Stream.of(before, FIGURES, after).flatMap(List::stream).toArray(String[]::new));
        int missing = reply.path("missingCoordinators").asInt(0);
        if (missing > 0) {
            System.err.println(
                    "warning: " + missing + " of the coordinators did not answer, so the figures are too low");
        }
    }
}
