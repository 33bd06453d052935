package io.howdah.e2e.harness;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Watches some servers for blocked statements, so that a test need not guess how long blocking takes. */
public record LockWaits(List<PostgresSession> servers) implements AutoCloseable {
    public static LockWaits on(TestCluster cluster) {
        return new LockWaits(cluster.servers().stream().map(cluster::connect).toList());
    }

    /** Names each wait that has lasted, and so is neither a try with a short time-out nor a passing commit. */
    public Set<String> lasting() {
        return servers.stream()
                .flatMap(server -> server.run("""
                        SELECT pid || ' ' || waitstart FROM pg_locks
                        WHERE NOT granted AND waitstart < clock_timestamp() - interval '100 ms'
                        """).firstColumn().stream())
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        servers.forEach(PostgresSession::close);
    }
}
