package io.howdah.cli.command;

import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.cluster.LocalCluster;
import io.howdah.cli.cluster.Programs;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import java.io.Closeable;
import java.io.IOException;

/** The local cluster as the commands see it: set up from the environment, and reporting to the terminal. */
public final class Clusters {
    private Clusters() {}

    public static LocalCluster open(ClusterHome home, ClusterSpec spec) throws IOException {
        PostgresBinaries binaries = binaries();
        return new LocalCluster(home, spec, Programs.fromEnvironment(), server -> new LocalPostgres(server, binaries));
    }

    static PostgresBinaries binaries() {
        return new PostgresBinaries(System.getenv(), System.err::println);
    }

    static Closeable lock(ClusterHome home) throws IOException {
        return home.lock(() -> System.err.println("Waiting for another howdah command in " + home.directory()));
    }
}
