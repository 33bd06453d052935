package io.howdah.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.os.Daemon;
import io.howdah.cli.os.PrivateFiles;
import io.howdah.model.Protocol;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A coordinator's or a worker's JVM. Its settings hold secrets, so they go in a file and not in its arguments. */
public final class Service {
    /** An archive's jars may be older than a service of an earlier release, which must restart all the same. */
    private static final String HEADING =
            "# Written for protocol " + Protocol.VERSION + " by `howdah up`, which overwrites it.\n";

    private final String name;
    private final String module;
    private final int port;
    private final Path directory;
    private final Map<String, String> settings;
    private final BooleanSupplier probe;
    private final Programs programs;
    private final Daemon daemon;

    Service(
            String name,
            String module,
            int port,
            Path directory,
            Map<String, String> settings,
            BooleanSupplier probe,
            Programs programs) {
        this.name = name;
        this.module = module;
        this.port = port;
        this.directory = directory;
        this.settings = settings;
        this.probe = probe;
        this.programs = programs;
        this.daemon = new Daemon(name, directory.resolve("service.pid"), directory.resolve("service.log"), argument());
    }

    /** The same service with further settings. Starting it replaces this one's process. */
    public Service with(Map<String, String> more, BooleanSupplier probe) {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(more);
        return new Service(name, module, port, directory, all, probe, programs);
    }

    public String name() {
        return name;
    }

    public int port() {
        return port;
    }

    public Path log() {
        return daemon.log();
    }

    public OptionalLong pid() {
        return daemon.process().stream().mapToLong(ProcessHandle::pid).findFirst();
    }

    public boolean isReady() {
        return pid().isPresent() && probe.getAsBoolean();
    }

    /** Returns when the service is ready. One that runs is restarted only if its jars or its settings are newer. */
    public void start() throws IOException, InterruptedException {
        List<String> reasons = pid().isPresent() ? reasonsToRestart() : List.of();
        if (!reasons.isEmpty()) {
            System.err.println("Restarting " + name + ", because " + String.join(" and ", reasons));
            stop();
        }
        if (pid().isEmpty()) {
            PrivateFiles.createDirectories(directory);
            PrivateFiles.write(settingsFile(), settingsText());
            daemon.start(programs.command(module, argument(), name.equals("coordinator") || name.equals("worker-1")));
        }
        daemon.awaitReady(probe);
        StartCache.noteReady(arguments());
    }

    /** Gives a setting, from the next start on, a value unless it has one. */
    void setDefault(String setting, String value) {
        settings.putIfAbsent(setting, value);
    }

    /** Whether it will save a {@link StartCache} when it is stopped. */
    public boolean isRecording() {
        return StartCache.isRecording(arguments());
    }

    /** The value that the running process was started with. */
    Optional<String> startedWith(String setting) throws IOException {
        return pid().isPresent()
                ? Optional.ofNullable(readSettings(settingsFile()).get(setting))
                : Optional.empty();
    }

    /** Empty if there is no such file. */
    static Map<String, String> readSettings(Path file) throws IOException {
        Properties properties = new Properties();
        if (Files.exists(file)) {
            try (Reader text = Files.newBufferedReader(file, UTF_8)) {
                properties.load(text);
            }
        }
        return properties.stringPropertyNames().stream()
                .collect(Collectors.toMap(name -> name, properties::getProperty));
    }

    public void stop() throws IOException, InterruptedException {
        if (isRecording()) {
            System.err.println("Stopping " + name + ", which first saves what makes this build start faster");
        }
        daemon.stop("TERM");
    }

    /** Ends the process with SIGKILL. */
    public void kill() throws InterruptedException {
        daemon.kill();
    }

    private List<String> arguments() {
        return daemon.process()
                .flatMap(process -> process.info().arguments())
                .map(List::of)
                .orElse(List.of());
    }

    /** They name settings and show no values, which may be secrets. */
    List<String> reasonsToRestart() throws IOException {
        List<String> reasons = new ArrayList<>();
        if (!Files.readString(settingsFile()).startsWith(HEADING)) {
            reasons.add("it is of another release");
        } else if (programs.builtAfter(module, daemon.startedAt())) {
            reasons.add("its jars have changed");
        }
        Map<String, String> old = readSettings(settingsFile());
        String changed = Stream.concat(old.keySet().stream(), settings.keySet().stream())
                .filter(setting -> !Objects.equals(old.get(setting), settings.get(setting)))
                .distinct()
                .sorted()
                .collect(Collectors.joining(", "));
        if (!changed.isEmpty()) {
            reasons.add("its settings have changed: " + changed);
        }
        return reasons;
    }

    private Path settingsFile() {
        return directory.resolve("service.properties");
    }

    /** Spring splits this argument at commas, and decodes a URL that holds none. */
    private String argument() {
        return "--spring.config.additional-location="
                + settingsFile().toUri().toASCIIString().replace(",", "%2C");
    }

    String settingsText() throws IOException {
        Properties properties = new Properties();
        properties.putAll(settings);
        StringWriter text = new StringWriter();
        properties.store(text, null);

        return text.toString()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.joining("\n", HEADING, "\n"));
    }
}
