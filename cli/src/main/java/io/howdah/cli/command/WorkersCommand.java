package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "workers", description = "List the workers, or add, drain or remove one.")
public final class WorkersCommand implements Callable<Integer> {
    @Mixin
    private Target target = new Target();

    @Override
    public Integer call() throws IOException {
        Listing.print(
                target.api().get("/v1/workers").path("items"),
                "name",
                "address",
                "state",
                "reachable",
                "shards",
                "rows",
                "bytes");
        return 0;
    }

    @Command(description = "Add a worker that is running. For the local cluster, use `howdah up --workers N`.")
    void add(
            @Parameters(paramLabel = "NAME") String name,
            @Parameters(paramLabel = "HOST:PORT") String address,
            @Mixin Target on,
            @Mixin JobWatch watch)
            throws IOException {
        JsonNode reply = on.api().post("/v1/workers", Map.of("name", name, "address", address));
        if (reply.has("progress")) {
            watch.follow(on.api(), reply);
        }
    }

    @Command(description = "Move all of a worker's shards to the others.")
    void drain(@Parameters(paramLabel = "NAME") String name, @Mixin Target on, @Mixin JobWatch watch)
            throws IOException {
        watch.follow(on.api(), on.api().post(path(name) + "/drain", Map.of()));
    }

    @Command(description = "Let a drained worker take shards again.")
    void undrain(@Parameters(paramLabel = "NAME") String name, @Mixin Target on) throws IOException {
        on.api().delete(path(name) + "/drain");
    }

    @Command(description = "Remove a worker that holds no shards.")
    void remove(@Parameters(paramLabel = "NAME") String name, @Mixin Target on) throws IOException {
        on.api().delete(path(name));
    }

    private static String path(String name) {
        return "/v1/workers/" + ApiClient.encode(name);
    }
}
