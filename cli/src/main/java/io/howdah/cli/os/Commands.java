package io.howdah.cli.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds other programs and runs them to their end. */
public final class Commands {
    private Commands() {}

    public record Outcome(int status, String output) {
        public boolean succeeded() {
            return status == 0;
        }
    }

    /** Every executable of this name on the environment's PATH, in order. */
    public static List<Path> onPath(String name, Map<String, String> environment) {
        return Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .toList();
    }

    public static Outcome attempt(List<String> command) throws IOException, InterruptedException {
        return attempt(command, Map.of());
    }

    public static Outcome attempt(List<String> command, Map<String, String> variables)
            throws IOException, InterruptedException {
        // The caller's directory may be closed to the user that PostgreSQL runs as, or hold a pom.xml.
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true);
        builder.environment().putAll(variables);
        Process process = builder.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Outcome(process.waitFor(), output.strip());
    }

    /** Runs a command that must succeed. {@code purpose} completes "could not …". */
    public static void run(String purpose, List<String> command) throws IOException, InterruptedException {
        run(purpose, command, Map.of());
    }

    public static void run(String purpose, List<String> command, Map<String, String> variables)
            throws IOException, InterruptedException {
        Outcome outcome = attempt(command, variables);
        if (!outcome.succeeded()) {
            throw new Failure("could not " + purpose + ":\n" + lastLines(outcome.output()));
        }
    }

    static String lastLines(String output) {
        List<String> lines = output.lines()
                .filter(line -> !line.isBlank() && !line.matches("\\s+(at |\\.\\.\\. ).*"))
                .toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - 15), lines.size()))
                .indent(2)
                .stripTrailing();
    }
}
