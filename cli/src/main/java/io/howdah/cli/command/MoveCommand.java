package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "move",
        description = "Move a shard, with the rows of every table in its group. `howdah shards` finds one.")
public final class MoveCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Mixin
    private JobWatch watch = new JobWatch();

    @Parameters(index = "0", paramLabel = "GROUP")
    private int group;

    @Parameters(index = "1", paramLabel = "INDEX")
    private int index;

    @Parameters(index = "2", paramLabel = "WORKER")
    private String worker = "";

    @Override
    public Integer call() throws IOException {
        ApiClient api = target.api();
        watch.follow(
                api, api.post("/v1/colocation-groups/" + group + "/shards/" + index + "/move", Map.of("to", worker)));
        return 0;
    }
}
