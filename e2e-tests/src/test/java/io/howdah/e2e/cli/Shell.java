package io.howdah.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.cluster.ClusterHome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs {@code bin/howdah} for one home, in the C locale, as a bare container has it. */
public record Shell(ClusterHome home, Installation installation) {
    public Shell(ClusterHome home) {
        this(home, Installation.CHECKOUT);
    }

    /** The output is standard output and standard error together. */
    record Result(int status, String output) {}

    Process start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(installation.root().resolve("bin/howdah").toString());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeAll(List.of("HOWDAH_URL", "HOWDAH_TOKEN", "JAVA_TOOL_OPTIONS"));
        environment.put("HOWDAH_HOME", home.directory().toString());
        environment.put("HOWDAH_NO_BUILD", "1");
        environment.put("HOWDAH_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        environment.put("LC_ALL", "C");
        environment.putAll(installation.environment());
        return builder.start();
    }

    Result pipe(String input, String... arguments) throws IOException, InterruptedException {
        Process process = start(arguments);
        process.getOutputStream().write(input.getBytes(UTF_8));
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), output);
    }

    public String run(String... arguments) throws IOException, InterruptedException {
        return expect(0, arguments);
    }

    public String expect(int status, String... arguments) throws IOException, InterruptedException {
        Result result = pipe("", arguments);
        assertThat(result.status()).as(result.output()).isEqualTo(status);
        return result.output();
    }
}
