package io.howdah.cli.command;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "statements", description = "List the costliest statements, or reset their statistics.")
public final class StatementsCommand implements Callable<Integer> {
    private static final String PATH = "/v1/statements";

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Mixin
    private UsageOptions usage = new UsageOptions();

    @Override
    public Integer call() throws IOException {
        usage.print(target.api(), PATH, List.of(), List.of("role", "statement"));
        return 0;
    }

    @Command(description = "Forget what has been counted.")
    void reset(@Mixin CoordinatorOptions on) throws IOException {
        on.api().delete(PATH);
    }
}
