package io.howdah.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's ahead-of-time cache for one service's build: its classes, loaded and linked, and the profiles of its methods.
 * A service that finds none records its run, and writes one as it stops.
 *
 * @param folder beside the jar, so that it goes when the jar does
 * @param build tells apart whatever the JVM would refuse another's cache for
 */
record StartCache(Path folder, String build) {
    private static final String RECORD = "-XX:AOTCacheOutput=";
    private static final int FIRST_JDK = 25;
    private static final int MOST_TRIES = 4;

    /** Null if this JVM, with these further options, is not known to work with a cache. */
    static @Nullable StartCache of(Path jar, List<Path> libraries, List<String> options) {
        if (Runtime.version().feature() < FIRST_JDK
                || !options.stream().allMatch(option -> option.matches("-D.*|-Xm[sx].*|-XX:TieredStopAtLevel=1"))) {
            return null;
        }
        String all = Stream.concat(Stream.of(jar), libraries.stream().sorted())
                .map(file -> file + " " + file.toFile().length() + " "
                        + file.toFile().lastModified())
                .collect(Collectors.joining("\n", System.getProperty("java.home") + Runtime.version() + options, ""));
        return new StartCache(
                jar.resolveSibling(jar.getFileName() + ".aot"),
                UUID.nameUUIDFromBytes(all.getBytes(UTF_8)).toString());
    }

    static boolean isRecording(List<String> command) {
        return command.stream().anyMatch(argument -> argument.startsWith(RECORD));
    }

    /** The JVM's options for one start. None if the folder cannot be written, since a service runs as well without. */
    List<String> options(boolean mayRecord) {
        try {
            if (Files.exists(cache()) || adoptDraft()) {
                return List.of("-XX:AOTCache=" + cache(), "-Xlog:aot=error");
            }
            Path draft = mayRecord ? newDraft() : null;
            return draft == null ? List.of() : List.of(RECORD + draft, "-Xlog:aot=error");
        } catch (IOException | UncheckedIOException readOnlyOrTaken) {
            return List.of();
        }
    }

    /** A service that fails as it starts writes a cache too, with few of its classes. */
    static void noteReady(List<String> command) throws IOException {
        for (String argument : command) {
            if (argument.startsWith(RECORD)) {
                Path ready = Path.of(argument.substring(RECORD.length()) + ".ready");
                // The folder may have been cleaned away since the service started.
                if (Files.isDirectory(Objects.requireNonNull(ready.getParent()))) {
                    Files.writeString(ready, "");
                }
            }
        }
    }

    private Path cache() {
        return folder.resolve(build);
    }

    private Path file(int attempt, String ending) {
        return folder.resolve(build + "." + attempt + ending);
    }

    /** The JVM writes a {@code .config} before the cache, and deletes it once the cache is whole. */
    private boolean adoptDraft() throws IOException {
        for (int attempt = 0; attempt < MOST_TRIES; attempt++) {
            if (Files.exists(file(attempt, ".ready"))
                    && Files.exists(file(attempt, ""))
                    && !Files.exists(file(attempt, ".config"))) {
                Files.move(file(attempt, ""), cache(), StandardCopyOption.ATOMIC_MOVE);
                return true;
            }
        }
        return false;
    }

    /** Null if this start is not to record. Someone who keeps building would only lose by it, until a build runs twice. */
    private @Nullable Path newDraft() throws IOException {
        boolean rebuilt = false;
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            for (Path file : files.toList()) {
                if (!file.getFileName().toString().startsWith(build)) {
                    rebuilt |= Files.deleteIfExists(file);
                }
            }
        }
        for (int attempt = 0; attempt < MOST_TRIES; attempt++) {
            if (!Files.exists(file(attempt, ".started"))) {
                Files.createFile(file(attempt, ".started"));
                return rebuilt ? null : file(attempt, "");
            }
        }
        return null;
    }
}
