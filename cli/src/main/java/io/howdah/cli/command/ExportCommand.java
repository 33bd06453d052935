package io.howdah.cli.command;

import io.howdah.cli.dump.PortableDump;
import io.howdah.cli.os.Failure;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "export",
        description = "Write SQL that one plain PostgreSQL restores, as of one moment. It runs pg_dump.")
public final class ExportCommand implements Callable<Integer> {
    /** The options of pg_dump after which its standard output may not be SQL. */
    private static final Pattern NOT_PLAIN =
            Pattern.compile("-F(?!p).*|--format(?!=p).*|-[Zf].*|--(compress|file)(=.*)?");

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
        List<String> command =
                new ArrayList<>(List.of(Clusters.binaries().client("pg_dump").toString(), "--no-password"));
        boolean plain = more.stream().noneMatch(NOT_PLAIN.asMatchPredicate());
        if (file != null && !plain) {
            command.add("--file=" + file);
        }
        command.addAll(more);
        ProcessBuilder dump = new ProcessBuilder(command).inheritIO();
        // The user's own, such as PGSERVICE and PGHOSTADDR, could send the token to another server.
        dump.environment().keySet().removeIf(name -> name.startsWith("PG"));
        dump.environment().putAll(login);
        if ((plain ? runPortably(dump) : dump.start().waitFor()) != 0) {
            throw new Failure("pg_dump failed, so the export is not whole");
        }
        return 0;
    }

    /** Returns the exit status. */
    private int runPortably(ProcessBuilder dump) throws IOException, InterruptedException {
        String role = coordinator
                .api()
                .post("/v1/query", Map.of("sql", "SELECT current_user"))
                .requiredAt("/rows/0/0")
                .asString();
        // System.out would hide a full disk.
        try (OutputStream out = new BufferedOutputStream(
                file == null ? new FileOutputStream(FileDescriptor.out) : Files.newOutputStream(Path.of(file)),
                1 << 16)) {
            Process process = dump.redirectOutput(ProcessBuilder.Redirect.PIPE).start();
            try (InputStream sql = process.getInputStream()) {
                new PortableDump(role, out).copy(sql);
            }
            return process.waitFor();
        }
    }
}
