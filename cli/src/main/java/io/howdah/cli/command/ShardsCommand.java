package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "shards", description = "List a table's shards.")
public final class ShardsCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Parameters(paramLabel = "TABLE", description = "A table or schema.table, as SQL spells it.")
    private String table = "";

    @Option(names = "--key", paramLabel = "VALUE", description = "Only the shard of this value of the key.")
    private @Nullable String key;

    @Override
    public Integer call() throws IOException {
        String path = "/v1/tables/" + ApiClient.encode(table) + "/shards"
                + (key == null ? "" : "?key=" + ApiClient.encode(key));
        Listing.print(
                target.api().get(path).path("items"),
                "group",
                "index",
                "worker",
                "minHash",
                "maxHash",
                "rows",
                "bytes");
        return 0;
    }
}
