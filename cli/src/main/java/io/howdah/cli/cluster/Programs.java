package io.howdah.cli.cluster;

import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the services' jars are, and how their JVMs start.
 *
 * @param javaOptions come after the defaults, and so override them
 */
public record Programs(Path root, List<String> javaOptions) {
    public static Programs fromEnvironment() {
        return new Programs(
                Path.of(System.getProperty("howdah.root", ".")).toAbsolutePath(), options("HOWDAH_JAVA_OPTS"));
    }

    private static List<String> options(String variable) {
        return Stream.of(System.getenv().getOrDefault(variable, "").split("\\s+", -1))
                .filter(option -> !option.isEmpty())
                .toList();
    }

    /** @param mayRecord whether this is the one service of its module that makes the {@link StartCache} */
    List<String> command(String module, String argument, boolean mayRecord) throws IOException {
        if (!Files.exists(jar(module))) {
            throw new Failure(jar(module) + " is missing", "Build it with `mvn package`.");
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError", "--enable-native-access=ALL-UNNAMED"));
        // The services share a few cores, where compiling with the usual inlining takes their first minute.
        command.addAll(List.of("-XX:InlineSmallCode=600", "-XX:FreqInlineSize=100", "-XX:MaxInlineLevel=9"));
        if (javaOptions.stream().noneMatch(option -> option.matches("-Xmx.*|-XX:\\+Use.*GC"))) {
            // The cheapest collector, whose pauses are short in so small a heap.
            command.add("-XX:+UseSerialGC");
        }
        if (System.getProperty("os.name").equals("Linux")) {
            command.add("-XX:+UseTransparentHugePages");
        }
        List<String> further = Stream.of(
                        javaOptions,
                        options("JAVA_TOOL_OPTIONS"),
                        options("JDK_JAVA_OPTIONS"),
                        options("_JAVA_OPTIONS"))
                .flatMap(List::stream)
                .toList();
        StartCache cache = StartCache.of(jar(module), libraries(module), further);
        command.addAll(cache == null ? List.of() : cache.options(mayRecord));
        command.addAll(javaOptions);
        command.addAll(List.of("-jar", jar(module).toString(), argument));
        return command;
    }

    boolean builtAfter(String module, Instant moment) throws IOException {
        return Stream.concat(Stream.of(jar(module)), libraries(module).stream())
                .anyMatch(file -> file.toFile().lastModified() > moment.toEpochMilli());
    }

    private List<Path> libraries(String module) throws IOException {
        try (Stream<Path> libraries = Files.list(jar(module).resolveSibling("lib"))) {
            return libraries.toList();
        }
    }

    /** The archive has every program in one directory, and a checkout has each in its module. */
    private Path jar(String module) {
        Path installed = root.resolve("libexec");
        return (Files.isDirectory(installed) ? installed : root.resolve(module).resolve("target"))
                .resolve(module + ".jar");
    }
}
