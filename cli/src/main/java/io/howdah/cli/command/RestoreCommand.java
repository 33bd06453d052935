package io.howdah.cli.command;

import io.howdah.cli.backup.Restore;
import io.howdah.cli.cluster.ClusterHome;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Make a local cluster from a backup, in a new or empty HOWDAH_HOME.")
public final class RestoreCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "What `howdah backup` wrote.")
    private Path directory = Path.of("");

    @Override
    public Integer call() throws IOException, InterruptedException {
        ClusterHome home = ClusterHome.fromEnvironment();
        Restore restore = new Restore(directory.toAbsolutePath(), Clusters.binaries());
        Closeable lock = Clusters.lock(home);
        try (lock) {
            restore.into(home);
        }
        System.out.println("The cluster is restored in " + home.directory() + ". Start it with `howdah up`.");
        return 0;
    }
}
