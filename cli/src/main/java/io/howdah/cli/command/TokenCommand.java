package io.howdah.cli.command;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "token", description = "Print the local cluster's admin token.")
public final class TokenCommand implements Callable<Integer> {
    @Option(names = "--query", description = "Print the token that may run SQL, but not change the cluster.")
    private boolean query;

    @Override
    public Integer call() throws IOException {
        ClusterSpec.Secrets secrets = ClusterHome.fromEnvironment().read().secrets();
        System.out.println(query ? secrets.queryToken() : secrets.adminToken());
        return 0;
    }
}
