package io.howdah.cli.command;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "url", description = "Print a postgresql:// URL with the local cluster's admin login.")
public final class UrlCommand implements Callable<Integer> {
    @Option(names = "--query", description = "Print the login that may run SQL, but not define foreign servers.")
    private boolean query;

    @Override
    public Integer call() throws IOException {
        System.out.println(localCluster().pgUrl(!query));
        return 0;
    }

    static ClusterSpec localCluster() throws IOException {
        ClusterSpec spec = ClusterHome.fromEnvironment().read();
        if (spec.pgPort() == 0) {
            throw new Failure("this cluster has no port for PostgreSQL's clients yet", "Run `howdah up`.");
        }
        return spec;
    }
}
