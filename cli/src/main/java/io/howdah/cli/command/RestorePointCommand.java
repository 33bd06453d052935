package io.howdah.cli.command;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "restore-point", description = "Print a recovery target for each server, at which they all agree.")
public final class RestorePointCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        Listing.print(target.api().post("/v1/restore-points", Map.of()).path("items"), "server", "lsn", "walFile");
        return 0;
    }
}
