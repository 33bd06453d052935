package io.howdah.cli.command;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "groups", description = "List the colocation groups.")
public final class GroupsCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        Listing.print(
                target.api().get("/v1/colocation-groups").path("items"),
                "id",
                "keyType",
                "shardCount",
                "rows",
                "bytes",
                "skew",
                "tables");
        return 0;
    }
}
