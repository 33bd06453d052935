package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.terminal.StandardOutput;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "advise", description = "Propose a placement for each local table, and print the SQL.")
public final class AdviseCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Option(
            names = "--key",
            paramLabel = "COLUMN",
            description = "The tenant column. By default, the one that most tables have.")
    private @Nullable String key;

    @Override
    public Integer call() throws IOException {
        String query = key == null ? "" : "?key=" + ApiClient.encode(key);
        StandardOutput.print(target.api().get("/v1/advice" + query).path("sql").asString());
        return 0;
    }
}
