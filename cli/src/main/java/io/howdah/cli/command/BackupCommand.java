package io.howdah.cli.command;

import io.howdah.cli.backup.Backup;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Copy the running local cluster, as of one moment, while writes go on.")
public final class BackupCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "A new or empty directory.")
    private Path directory = Path.of("");

    @Override
    public Integer call() throws IOException, InterruptedException {
        ClusterHome home = ClusterHome.fromEnvironment();
        ClusterSpec spec = home.read();
        Closeable lock = Clusters.lock(home);
        try (lock) {
            new Backup(home, Clusters.open(home, spec), Clusters.binaries()).writeTo(directory.toAbsolutePath());
        }
        System.out.println("The backup is in " + directory + ". It holds the cluster's tokens and passwords.");
        return 0;
    }
}
