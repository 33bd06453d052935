package io.howdah.cli.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A background process that outlives the command that started it.
 *
 * <p>A pid file proves nothing after a crash or a reboot, when the pid may be another program's. So a process counts
 * as this one only if it also has the {@code mark} among its arguments.
 */
public final class Daemon {
    private static final Duration START_LIMIT = Duration.ofMinutes(5);
    private static final Duration STOP_LIMIT = Duration.ofMinutes(1);

    private final String name;
    private final Path pidFile;
    private final Path log;
    private final String mark;

    private @Nullable Process child;
    private long logStart;

    public Daemon(String name, Path pidFile, Path log, String mark) {
        this.name = name;
        this.pidFile = pidFile;
        this.log = log;
        this.mark = mark;
    }

    public Path log() {
        return log;
    }

    public Optional<ProcessHandle> process() {
        try {
            String pid = Files.readString(pidFile).strip();
            return pid.matches("[0-9]{1,18}")
                    ? ProcessHandle.of(Long.parseLong(pid)).filter(this::hasMark)
                    : Optional.empty();
        } catch (NoSuchFileException neverStarted) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Instant startedAt() throws IOException {
        return Files.getLastModifiedTime(pidFile).toInstant();
    }

    public void start(List<String> command) throws IOException {
        // In a session of its own, the process hears neither the terminal's Ctrl-C nor its closing.
        List<String> detached = new ArrayList<>(command);
        detached.addFirst(Commands.onPath("setsid", System.getenv()).isEmpty() ? "nohup" : "setsid");
        logStart = Files.exists(log) ? Files.size(log) : 0;
        child = new ProcessBuilder(detached)
                .directory(new File("/"))
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .redirectErrorStream(true)
                .start();
        PrivateFiles.write(pidFile, child.pid() + "\n");
    }

    /** Waits until {@code ready} holds. If the process ends first, the failure shows the end of its log. */
    public void awaitReady(BooleanSupplier ready) throws IOException, InterruptedException {
        await(() -> !isAlive() || ready.getAsBoolean(), START_LIMIT);
        if (!isAlive()) {
            throw new Failure(name + " stopped as it started:\n" + endOfLog(), "Its log is " + log + ".");
        }
        if (!ready.getAsBoolean()) {
            throw new Failure(name + " did not become ready:\n" + endOfLog(), "Its log is " + log + ".");
        }
    }

    /** Sends the signal, and SIGKILL if that does not end the process in time. */
    public void stop(String signal) throws IOException, InterruptedException {
        Optional<ProcessHandle> found = process();
        if (found.isPresent()) {
            ProcessHandle process = found.get();
            Commands.attempt(List.of("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid())));
            if (!await(() -> hasEnded(process), STOP_LIMIT)) {
                kill(process);
            }
        }
        child = null;
        Files.deleteIfExists(pidFile);
    }

    /** Ends the process as a crash would, and leaves behind what a crash leaves. */
    public void kill() throws InterruptedException {
        Optional<ProcessHandle> found = process();
        if (found.isPresent()) {
            kill(found.get());
        }
        child = null;
    }

    public static void kill(ProcessHandle process) throws InterruptedException {
        process.destroyForcibly();
        if (!await(() -> hasEnded(process), STOP_LIMIT)) {
            throw new Failure("could not end process " + process.pid());
        }
    }

    private boolean isAlive() {
        // A child's arguments cannot be read at the moment of an exec.
        return child != null ? child.isAlive() : process().isPresent();
    }

    private boolean hasMark(ProcessHandle process) {
        return process.info().arguments().stream().flatMap(Stream::of).anyMatch(mark::equals);
    }

    /** Java calls a zombie alive, and in a container nothing may ever reap one. It has one thread and no ports. */
    private static boolean hasEnded(ProcessHandle process) {
        try {
            String status = Files.readString(Path.of("/proc", Long.toString(process.pid()), "status"));
            return !process.isAlive() || (status.contains("State:\tZ") && status.contains("Threads:\t1\n"));
        } catch (IOException goneOrNotLinux) {
            return !process.isAlive();
        }
    }

    private String endOfLog() throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(Math.max(logStart, Files.size(log) - 200_000));
            return Commands.lastLines(new String(in.readAllBytes(), UTF_8));
        }
    }

    private static boolean await(BooleanSupplier condition, Duration limit) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > limit.toNanos()) {
                return false;
            }
            Thread.sleep(100);
        }
        return true;
    }
}
