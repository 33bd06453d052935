package io.howdah.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.Howdah;
import io.howdah.cli.cluster.ClusterHome;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;

/** Runs many {@code howdah} commands in one process, since a JVM for each would take most of a test's time. */
final class CommandLoop implements AutoCloseable {
    private static final String STATUS = "exit status ";

    private final Process process;

    CommandLoop(ClusterHome home) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        CommandLoop.class.getName())
                .redirectErrorStream(true);
        builder.environment().keySet().removeAll(List.of("HOWDAH_URL", "HOWDAH_TOKEN", "JAVA_TOOL_OPTIONS"));
        builder.environment().put("HOWDAH_HOME", home.directory().toString());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        process = builder.start();
    }

    public static void main(String[] arguments) {
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(command -> System.out.println(STATUS + Howdah.run(command.split(" "))));
    }

    String run(String command) throws IOException {
        return expect(0, command);
    }

    /** Returns standard output and standard error together, with each run of spaces as one. */
    String expect(int status, String command) throws IOException {
        process.outputWriter(UTF_8).append(command).append('\n').flush();
        BufferedReader lines = process.inputReader(UTF_8);
        StringBuilder output = new StringBuilder();
        String line = lines.readLine();
        for (; line != null && !line.startsWith(STATUS); line = lines.readLine()) {
            output.append(line.replaceAll(" +", " ").strip()).append('\n');
        }
        assertThat(line).as("%s%n%s", command, output).isEqualTo(STATUS + status);
        return output.toString();
    }

    @Override
    public void close() {
        process.destroy();
    }
}
