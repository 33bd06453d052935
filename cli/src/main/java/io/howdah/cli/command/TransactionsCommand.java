package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "transactions", description = "List the transactions that are open, waiting or in doubt, or end one.")
public final class TransactionsCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        Listing.print(
                target.api().get("/v1/transactions").path("items"),
                "id",
                "state",
                "startedAt",
                "servers",
                "waitingFor",
                "job",
                "role",
                "application",
                "activity",
                "sql");
        return 0;
    }

    @Command(description = "Roll a transaction back, and end its session.")
    void end(@Parameters(paramLabel = "ID") String id, @Mixin CoordinatorOptions on) throws IOException {
        on.api().delete("/v1/transactions/" + ApiClient.encode(id));
    }
}
