package io.howdah.bench;

import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs PostgreSQL's own {@code pgbench}, whose clients cost less of the shared cores than any in Java. */
final class Pgbench {
    static final class TooManyClients extends IOException {
        private static final long serialVersionUID = 1;

        TooManyClients(String message) {
            super(message);
        }
    }

    private record Crowd(WireContender contender, int clients) {}

    private final Path program;
    private final Path scriptFile;
    private final Map<Crowd, Double> millisToConnect = new HashMap<>();

    /** {@code files} is a folder for scripts. */
    Pgbench(Path program, Path files) {
        this.program = program;
        this.scriptFile = files.resolve("script.pgbench");
    }

    /**
     * Returns the runs of the script a second. Since pgbench counts only whole seconds, a shorter length is two runs by
     * each client.
     *
     * @param protocol {@code prepared} or {@code simple}
     */
    double rate(WireContender contender, String script, String protocol, int clients, Duration length)
            throws IOException, InterruptedException {
        Files.writeString(scriptFile, script);
        Crowd crowd = new Crowd(contender, clients);
        String end = "--transactions=2";
        if (length.toSeconds() > 0) {
            // Its time limit includes connecting, though its rate does not.
            if (!millisToConnect.containsKey(crowd)) {
                run(crowd, protocol, end);
            }
            end = "--time=" + Math.round((length.toMillis() + millisToConnect.getOrDefault(crowd, 0.0)) / 1000);
        }
        return run(crowd, protocol, end);
    }

    private double run(Crowd crowd, String protocol, String end) throws IOException, InterruptedException {
        WireContender contender = crowd.contender();
        Map<String, String> variables = new HashMap<>(Map.of("PGOPTIONS", contender.options(), "LC_ALL", "C"));
        contender.login().forEach((name, value) -> variables.put("PG" + name.toUpperCase(Locale.ROOT), value));
        List<String> command = List.of(
                program.toString(),
                "--no-vacuum",
                "--file=" + scriptFile,
                "--protocol=" + protocol,
                "--client=" + crowd.clients(),
                "--jobs=" + Math.min(Pace.CLIENTS, Runtime.getRuntime().availableProcessors()),
                end,
                contender.url().substring("jdbc:".length()));
        Commands.Outcome outcome = Commands.attempt(command, variables);
        if (!outcome.succeeded() && outcome.output().contains("too many")) {
            throw new TooManyClients(contender.name() + " does not take " + crowd.clients() + " clients.");
        }
        if (!outcome.succeeded() || figure(outcome, "number of failed transactions: ") > 0) {
            throw new Failure("pgbench failed on " + contender.name() + ":\n"
                    + outcome.output().lines().limit(15).collect(Collectors.joining("\n")));
        }
        millisToConnect.put(crowd, figure(outcome, "initial connection time = "));
        return figure(outcome, "tps = ");
    }

    private static double figure(Commands.Outcome outcome, String label) {
        Matcher figure = Pattern.compile(label + "([\\d.]+)").matcher(outcome.output());
        if (!figure.find()) {
            throw new Failure("pgbench gave no figures:\n" + outcome.output());
        }
        return Double.parseDouble(figure.group(1));
    }
}
