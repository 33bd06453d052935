package io.howdah.cli.command;

import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        description = "Write SQL that one plain PostgreSQL restores, as of one moment. It runs pg_dump.")
public final class ExportCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions coordinator = new CoordinatorOptions();

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Where to write (default: standard output).")
    private @Nullable String file;

    @Option(
            names = "--pg-port",
            description = "The coordinator's port for PostgreSQL's clients (default: the local cluster's, or 5432).")
    private @Nullable Integer port;

    @Parameters(paramLabel = "OPTION", description = "After --, more options for pg_dump, such as --schema=shop.")
    private List<String> more = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<String, String> login = coordinator.postgresLogin(port);
        // Owners and grants would name Howdah's role, which no other server has.
        List<String> command = new ArrayList<>(List.of(
                Clusters.binaries().client("pg_dump").toString(), "--no-owner", "--no-privileges", "--no-password"));
        if (file != null) {
            command.add("--file=" + file);
        }
        command.addAll(more);
        ProcessBuilder dump = new ProcessBuilder(command).inheritIO();
        // The user's own, such as PGSERVICE and PGHOSTADDR, could send the token to another server.
        dump.environment().keySet().removeIf(name -> name.startsWith("PG"));
        dump.environment().putAll(login);
        if (dump.start().waitFor() != 0) {
            throw new Failure("pg_dump failed, so the export is not whole");
        }
        return 0;
    }
}
