package io.howdah.cli.command;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.LocalCluster;
import io.howdah.cli.cluster.Service;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.ServerSpec;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Show the local cluster's processes. Exits with 3 unless all are ready.")
public final class StatusCommand implements Callable<Integer> {
    private static final String LINE = "%-22s %-10s %-8s %s%n";

    @Override
    public Integer call() throws IOException {
        ClusterHome home = ClusterHome.fromEnvironment();
        LocalCluster cluster = Clusters.open(home, home.read());
        System.out.printf(LINE, "PROCESS", "STATE", "PID", "ADDRESS");
        boolean ready = true;
        for (LocalCluster.Node node : cluster.nodes()) {
            Service service = node.service();
            ServerSpec server = node.postgres().spec();
            ready &= show(service.name(), service.pid(), service.port(), service::isReady);
            ready &= show(server.name(), node.postgres().pid(), server.port(), server::answers);
        }
        System.out.println("\nData and logs are in " + home.directory() + ".");
        if (!ready) {
            System.out.println("`howdah up` starts what is stopped.");
        }
        return ready ? 0 : 3;
    }

    private static boolean show(String name, OptionalLong pid, int port, BooleanSupplier probe) {
        boolean ready = pid.isPresent() && probe.getAsBoolean();
        String state = pid.isEmpty() ? "stopped" : ready ? "ready" : "not ready";
        System.out.printf(LINE, name, state, pid.isPresent() ? pid.getAsLong() : "-", Ports.HOST + ":" + port);
        return ready;
    }
}
