package io.howdah.cli.command;

import io.howdah.cli.cluster.ClusterHome;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "down", description = "Stop the local cluster. Its data stays.")
public final class DownCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException, InterruptedException {
        ClusterHome home = ClusterHome.fromEnvironment();
        if (home.find().isEmpty()) {
            System.out.println("There is no cluster in " + home.directory() + ".");
            return 0;
        }
        Closeable lock = Clusters.lock(home);
        try (lock) {
            Clusters.open(home, home.read()).stop();
        }
        System.out.println("Howdah is down. Its data stays in " + home.directory() + ".");
        return 0;
    }
}
