package io.howdah.cli.postgres;

import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Daemon;
import io.howdah.cli.os.Ports;
import io.howdah.cli.os.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.commons.io.file.PathUtils;

/** A PostgreSQL server that is a process on this machine. */
public final class LocalPostgres implements PostgresServer {
    private final ServerSpec spec;
    private final PostgresBinaries binaries;
    private final Path data;
    private final Daemon postmaster;

    public LocalPostgres(ServerSpec spec, PostgresBinaries binaries) {
        this.spec = spec;
        this.binaries = binaries;
        Path directory = spec.directory();
        this.data = directory.resolve("data");
        this.postmaster = new Daemon(
                spec.name(), directory.resolve("postgres.pid"), directory.resolve("postgres.log"), data.toString());
    }

    @Override
    public ServerSpec spec() {
        return spec;
    }

    @Override
    public OptionalLong pid() {
        return postmaster.process().stream().mapToLong(ProcessHandle::pid).findFirst();
    }

    @Override
    public void start() throws IOException, InterruptedException {
        if (pid().isEmpty()) {
            Path bin = binaries.directory();
            if (!Files.exists(data)) {
                create(bin);
            }
            killLeftovers();
            // PostgreSQL would take whatever now has the old pid for itself. Its shared memory still keeps two apart.
            Files.deleteIfExists(data.resolve("postmaster.pid"));
            postmaster.start(ServerAccount.running(List.of(
                    bin.resolve("postgres").toString(), "-D", data.toString(), "-p", Integer.toString(spec.port()))));
        }
        postmaster.awaitReady(spec::answers);
    }

    @Override
    public Optional<Path> pgDump() throws IOException, InterruptedException {
        return Optional.of(binaries.directory().resolve("pg_dump")).filter(Files::isExecutable);
    }

    @Override
    public void stop() throws IOException, InterruptedException {
        // SIGINT is the fast shutdown. SIGTERM would wait for every client to leave.
        postmaster.stop("INT");
        killLeftovers();
    }

    @Override
    public void kill() throws InterruptedException {
        postmaster.kill();
        killLeftovers();
    }

    /** Works in a draft directory, so that {@code data} is whole or absent. */
    private void create(Path bin) throws IOException, InterruptedException {
        Path draft = spec.directory().resolve("data.draft");
        if (Files.exists(draft)) {
            PathUtils.deleteDirectory(draft);
        }
        ServerAccount.own(PrivateFiles.createDirectories(draft));
        Path password = spec.directory().resolve("password.draft");
        PrivateFiles.write(password, spec.superuserPassword());
        List<String> initdb = new ArrayList<>(List.of(
                bin.resolve("initdb").toString(),
                "--pgdata=" + draft,
                "--username=" + ServerSpec.SUPERUSER,
                "--pwfile=" + password,
                "--set=listen_addresses=" + Ports.HOST,
                "--set=unix_socket_directories="));
        initdb.addAll(spec.initdbOptions());
        try {
            Commands.run("create the " + spec.name(), ServerAccount.running(initdb));
        } finally {
            Files.delete(password);
        }
        PrivateFiles.rename(draft, data);
    }

    /** A busy backend outlives its killed postmaster, and no new one starts while it holds the shared memory. */
    private void killLeftovers() throws InterruptedException {
        for (ProcessHandle process :
                ProcessHandle.allProcesses().filter(this::isBackend).toList()) {
            Daemon.kill(process);
        }
    }

    private boolean isBackend(ProcessHandle process) {
        try {
            Path entry = Path.of("/proc", Long.toString(process.pid()));
            return Files.readSymbolicLink(entry.resolve("cwd")).equals(data)
                    && Files.readSymbolicLink(entry.resolve("exe")).endsWith("postgres");
        } catch (IOException goneOrNotOurs) {
            return false;
        }
    }
}
