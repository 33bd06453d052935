package io.howdah.cli.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.howdah.cli.os.Failure;
import io.howdah.cli.os.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The directory that holds one local cluster: {@code cluster.json}, and a directory for each node. */
public record ClusterHome(Path directory) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    public static ClusterHome fromEnvironment() throws IOException {
        String chosen = System.getenv().getOrDefault("HOWDAH_HOME", "");
        String user = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return at(chosen.isEmpty() ? Path.of(user, ".howdah") : Path.of(chosen));
    }

    /** Processes are recognized by the paths in their arguments, so a home must have one spelling. */
    public static ClusterHome at(Path directory) throws IOException {
        return new ClusterHome(directory.toFile().getCanonicalFile().toPath());
    }

    public Path specFile() {
        return directory.resolve("cluster.json");
    }

    /** The user's own settings for every service. The file is optional. */
    public Path settingsFile() {
        return directory.resolve("howdah.properties");
    }

    public Optional<ClusterSpec> find() throws IOException {
        try {
            JsonNode stored = JSON.readTree(Files.readString(specFile()));
            ClusterSpec.upgrade(stored);
            return Optional.of(JSON.treeToValue(stored, ClusterSpec.class));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (JacksonException e) {
            throw new Failure("could not read " + specFile() + ": " + e.getOriginalMessage());
        }
    }

    public ClusterSpec read() throws IOException {
        return find().orElseThrow(() ->
                new Failure("there is no cluster in " + directory, "Start one with `howdah up`, or set HOWDAH_HOME."));
    }

    public void write(ClusterSpec spec) throws IOException {
        PrivateFiles.createDirectories(directory);
        PrivateFiles.write(specFile(), JSON.writeValueAsString(spec) + "\n");
    }

    /** Lets one {@code up} or {@code down} work at a time. The kernel frees the lock if its holder dies. */
    public Closeable lock(Runnable onWait) throws IOException {
        FileChannel file =
                FileChannel.open(PrivateFiles.createDirectories(directory).resolve("lock"), CREATE, WRITE);
        if (file.tryLock() == null) {
            onWait.run();
            file.lock();
        }
        return file;
    }
}
