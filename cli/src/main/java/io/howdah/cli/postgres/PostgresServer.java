package io.howdah.cli.postgres;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/** A PostgreSQL server whose data survives a stop and a kill. The launcher runs processes; tests may run containers. */
public interface PostgresServer {
    ServerSpec spec();

    /** The postmaster's process id, if it runs. */
    OptionalLong pid();

    /** Creates the server if it is new, starts it unless it runs, and returns when it answers. */
    void start() throws IOException, InterruptedException;

    /** The pg_dump that came with the server, if this machine has it. */
    default Optional<Path> pgDump() throws IOException, InterruptedException {
        return Optional.empty();
    }

    void stop() throws IOException, InterruptedException;

    /** Ends all of its processes with SIGKILL. */
    void kill() throws IOException, InterruptedException;
}
