package io.howdah.bench;

import io.howdah.cli.command.CoordinatorOptions;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "growth",
        description =
                "Measure what a statement costs the coordinator, the catalog and the commit gate, with 16 and with 1,024 shards.")
final class BenchGrowthCommand implements Callable<Integer> {
    @Option(
            names = "--seconds",
            defaultValue = "4",
            description = "How long each statement is repeated for (default: ${DEFAULT-VALUE}).")
    private double seconds;

    @Override
    public Integer call() throws IOException {
        if (!(seconds >= 0.01)) {
            throw new Failure("--seconds must be at least 0.01");
        }
        new GrowthBenchmark(
                        new CoordinatorOptions().api(),
                        Duration.ofMillis(Math.round(seconds * 1000)),
                        System.out::println)
                .run();
        return 0;
    }
}
