package io.howdah.cli.command;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "tenants", description = "List the busiest distribution keys, or reset their statistics.")
public final class TenantsCommand implements Callable<Integer> {
    private static final String PATH = "/v1/tenants";

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Mixin
    private UsageOptions usage = new UsageOptions();

    @Override
    public Integer call() throws IOException {
        usage.print(target.api(), PATH, List.of("group", "key", "worker"), List.of("tables"));
        return 0;
    }

    @Command(description = "Forget what has been counted.")
    void reset(@Mixin CoordinatorOptions on) throws IOException {
        on.api().delete(PATH);
    }
}
