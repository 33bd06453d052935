package io.howdah.cli.command;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "transactions", description = "List the transactions that are open, waiting or in doubt.")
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
                "waitingFor");
        return 0;
    }
}
