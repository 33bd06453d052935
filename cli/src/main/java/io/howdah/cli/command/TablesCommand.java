package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "tables", description = "List the tables with their placement, size and skew, or show one.")
public final class TablesCommand implements Callable<Integer> {
    private static final String[] MEMBERS = {"name", "placement", "key", "group", "shardCount", "rows", "bytes", "skew"
    };

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "A table or schema.table, as SQL spells it.")
    private @Nullable String table;

    @Override
    public Integer call() throws IOException {
        if (table == null) {
            Listing.print(target.api().get("/v1/tables").path("items"), MEMBERS);
            return 0;
        }
        JsonNode one = target.api().get("/v1/tables/" + ApiClient.encode(table));
        Listing.print(List.of(one), MEMBERS);
        if (!one.path("workers").isEmpty()) {
            Listing.print(one.path("workers"), "worker", "shards", "rows", "bytes");
        }
        return 0;
    }
}
