package io.howdah.bench;

import io.howdah.cli.command.CoordinatorOptions;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "batches",
        description = "Insert the results of a CPU-heavy function, with shard-local batches off and on.")
final class BenchBatchesCommand implements Callable<Integer> {
    @Option(names = "--rows", defaultValue = "20000", description = "Rows to process (default: ${DEFAULT-VALUE}).")
    private int rows;

    @Override
    public Integer call() throws IOException {
        if (rows < 1) {
            throw new Failure("--rows must be at least 1");
        }
        BatchesBenchmark.run(new CoordinatorOptions().api(), rows, System.out::println);
        return 0;
    }
}
