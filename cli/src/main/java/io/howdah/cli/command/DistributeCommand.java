package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "distribute",
        description = "Change a table's placement, key, shard count or colocation. The table is locked meanwhile.")
public final class DistributeCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Mixin
    private JobWatch watch = new JobWatch();

    @Parameters(paramLabel = "TABLE", description = "A table or schema.table, as SQL spells it.")
    private String table = "";

    @Option(names = "--placement", description = "hashed (the default), random, reference or local.")
    private Placement placement = Placement.HASHED;

    @Option(names = "--key", paramLabel = "COLUMN", description = "The distribution column.")
    private @Nullable String key;

    @Option(names = "--shards", paramLabel = "N", description = "The shard count.")
    private @Nullable Integer shards;

    @Option(names = "--colocate-with", paramLabel = "TABLE", description = "A table, default or none.")
    private @Nullable String colocateWith;

    @Option(names = "--with-colocated", description = "Take the other tables of its group along.")
    private @Nullable Boolean withColocated;

    enum Placement {
        HASHED,
        RANDOM,
        REFERENCE,
        LOCAL
    }

    record Body(
            String placement,
            @Nullable String key,
            @Nullable Integer shardCount,
            @Nullable String colocateWith,
            @Nullable Boolean withColocated) {}

    @Override
    public Integer call() throws IOException {
        ApiClient api = target.api();
        Body body = new Body(placement.name().toLowerCase(Locale.ROOT), key, shards, colocateWith, withColocated);
        watch.follow(api, api.put("/v1/tables/" + ApiClient.encode(table) + "/distribution", body));
        return 0;
    }
}
