package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "workers", description = "List the workers, or add, drain or remove one.")
public final class WorkersCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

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
            @Mixin CoordinatorOptions on,
            @Mixin JobWatch watch)
            throws IOException {
        JsonNode reply = on.api().post("/v1/workers", Map.of("name", name, "address", address));
        if (reply.has("progress")) {
            watch.follow(on.api(), reply);
        }
    }

    @Command(description = "Move all of a worker's shards to the others.")
    void drain(@Parameters(paramLabel = "NAME") String name, @Mixin CoordinatorOptions on, @Mixin JobWatch watch)
            throws IOException {
        watch.follow(on.api(), on.api().post(path(name) + "/drain", Map.of()));
    }

    @Command(description = "Let a drained worker take shards again.")
    void undrain(@Parameters(paramLabel = "NAME") String name, @Mixin CoordinatorOptions on) throws IOException {
        on.api().delete(path(name) + "/drain");
    }

    @Command(description = "Remove a worker that holds no shards.")
    void remove(@Parameters(paramLabel = "NAME") String name, @Mixin CoordinatorOptions on) throws IOException {
        on.api().delete(path(name));
    }

    @Command(description = "Remove those of these workers that are members, or none if one holds shards.")
    void retire(@Parameters(paramLabel = "NAME", arity = "1..*") List<String> names, @Mixin CoordinatorOptions on)
            throws IOException {
        ApiClient api = on.api();
        List<String> holders = named(api, names, worker -> worker.path("shards").asInt() > 0);
        if (!holders.isEmpty()) {
            String commands = holders.stream()
                    .map(name -> "`howdah workers drain " + name + "`")
                    .collect(Collectors.joining(" and "));
            throw new Failure(
                    "there are still shards on " + String.join(", ", holders), "Run " + commands + ", and try again.");
        }
        named(api, names, worker -> true).forEach(name -> api.delete(path(name)));
    }

    @Command(name = "wait", description = "Wait until these workers have joined, and answer.")
    void await(
            @Parameters(paramLabel = "NAME", arity = "1..*") List<String> names,
            @Option(
                            names = "--timeout",
                            paramLabel = "SECONDS",
                            defaultValue = "240",
                            description = "When to give up (default: ${DEFAULT-VALUE}).")
                    int seconds,
            @Mixin CoordinatorOptions on)
            throws IOException, InterruptedException {
        ApiClient api = on.api();
        Instant deadline = Instant.now().plusSeconds(seconds);
        while (true) {
            try {
                requireServing(api, names);
                return;
            } catch (ApiError | Failure notYet) {
                // The coordinator may be starting too, but a refusal will not pass.
                if (Instant.now().isAfter(deadline) || (notYet instanceof ApiError e && e.status() < 500)) {
                    throw notYet;
                }
                Thread.sleep(500);
            }
        }
    }

    private static void requireServing(ApiClient api, List<String> names) {
        List<String> missing = new ArrayList<>(names);
        missing.removeAll(named(
                api,
                names,
                worker -> worker.path("reachable").asBoolean()
                        && !worker.path("state").asString().equals("joining")));
        if (!missing.isEmpty()) {
            throw new Failure(
                    "still waiting for " + String.join(", ", missing),
                    "See `howdah workers`. One that was removed comes back with `howdah workers add`.");
        }
    }

    /** Those of the names whose workers the cluster knows, and that pass the test. */
    private static List<String> named(ApiClient api, List<String> names, Predicate<JsonNode> test) {
        return api.get("/v1/workers")
                .path("items")
                .valueStream()
                .filter(test)
                .map(worker -> worker.path("name").asString())
                .filter(names::contains)
                .toList();
    }

    private static String path(String name) {
        return "/v1/workers/" + ApiClient.encode(name);
    }
}
