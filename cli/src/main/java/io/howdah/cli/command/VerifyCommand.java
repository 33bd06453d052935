package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "verify",
        description = "Check placement, reference copies and schemas. Exits with 1 if there is a problem.")
public final class VerifyCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Mixin
    private JobWatch watch = new JobWatch();

    @Override
    public Integer call() throws IOException {
        ApiClient api = target.api();
        watch.follow(api, api.post("/v1/verify", Map.of()));
        return 0;
    }
}
