package io.howdah.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.os.Failure;
import io.howdah.cli.sql.Prompt;
import io.howdah.cli.sql.Runner;
import io.howdah.cli.terminal.Tty;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run a statement, a file or standard input, or open a prompt.")
public final class SqlCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "SQL", description = "Several statements run as one transaction.")
    private @Nullable String sql;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Run its statements one by one, and stop at the first error.")
    private @Nullable Path file;

    @Option(names = "--csv", description = "Print results as CSV.")
    private boolean csv;

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        if (sql != null && file != null) {
            throw new Failure("give a statement or a file, not both");
        }
        ApiClient api = target.api();
        boolean piped = file == null || file.toString().equals("-");
        try (Runner runner = new Runner(api, csv)) {
            Runtime.getRuntime().addShutdownHook(new Thread(runner::close));
            if (sql != null) {
                return runner.runStatement(sql) ? 0 : 1;
            }
            if (file == null && Tty.isInput()) {
                new Prompt(runner).run();
                return 0;
            }
            String name = piped ? "standard input" : String.valueOf(file);
            byte[] script = piped ? System.in.readAllBytes() : Files.readAllBytes(file);
            return runner.runScript(name, decode(name, script)) ? 0 : 1;
        }
    }

    private static String decode(String name, byte[] script) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(script)).toString().replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new Failure(name + " is not UTF-8 text", "Convert it, for example with iconv.");
        }
    }
}
