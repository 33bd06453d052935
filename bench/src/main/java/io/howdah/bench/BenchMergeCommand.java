package io.howdah.bench;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.LocalCluster;
import io.howdah.cli.command.Clusters;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "merge",
        description = "Export sorted rows from the local cluster, with the streaming merge and the eager one.")
final class BenchMergeCommand implements Callable<Integer> {
    @Option(names = "--rows", defaultValue = "6000000", description = "Rows to export (default: ${DEFAULT-VALUE}).")
    private int rows;

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        if (rows < 1) {
            throw new Failure("--rows must be at least 1");
        }
        ClusterHome home = ClusterHome.fromEnvironment();
        LocalCluster cluster = Clusters.open(home, home.read());
        long coordinator = cluster.nodes()
                .getFirst()
                .service()
                .pid()
                .orElseThrow(() -> new Failure("the coordinator is not running", "Start it with `howdah up`."));
        MergeBenchmark.run(cluster.admin(), coordinator, rows, System.out::println);
        return 0;
    }
}
