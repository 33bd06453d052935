package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "rebalance", description = "Even out the workers' bytes, while reads and writes go on.")
public final class RebalanceCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Mixin
    private JobWatch watch = new JobWatch();

    @Option(names = "--dry-run", description = "Only show the moves.")
    private boolean dryRun;

    @Override
    public Integer call() throws IOException {
        ApiClient api = target.api();
        JsonNode reply = api.post("/v1/rebalance?dryRun=" + dryRun, Map.of());
        if (!dryRun) {
            watch.follow(api, reply);
        } else if (reply.path("moves").isEmpty()) {
            System.out.println("No move would make the workers more even.");
        } else {
            Listing.print(reply.path("moves"), "group", "index", "from", "to", "rows", "bytes");
            Listing.print(reply.path("workers"), "name", "bytesBefore", "bytesAfter");
            System.out.println("About " + Listing.size(reply.path("bytes").asLong()) + " would move.");
        }
        return 0;
    }
}
