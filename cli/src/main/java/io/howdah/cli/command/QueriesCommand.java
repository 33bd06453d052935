package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "queries", description = "List the running queries, or cancel one.")
public final class QueriesCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        Listing.print(target.api().get("/v1/queries").path("items"), "id", "startedAt", "elapsedMs", "sql");
        return 0;
    }

    @Command(description = "Cancel a query.")
    void cancel(@Parameters(paramLabel = "ID") String id, @Mixin CoordinatorOptions on) throws IOException {
        on.api().delete("/v1/queries/" + ApiClient.encode(id));
    }
}
