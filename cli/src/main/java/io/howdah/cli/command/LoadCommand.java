package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.os.Failure;
import io.howdah.cli.terminal.ProgressBar;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "load", description = "Load a CSV or NDJSON file into a table, all or nothing.", sortOptions = false)
public final class LoadCommand implements Callable<Integer> {
    enum Format {
        CSV,
        NDJSON
    }

    @Parameters(index = "0", paramLabel = "TABLE", description = "A table, or schema.table.")
    private String table = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The file, or - for standard input.")
    private Path file = Path.of("-");

    @Option(names = "--format", description = "csv or ndjson (default: ndjson for *.ndjson and *.jsonl, else csv).")
    private @Nullable Format format;

    @Option(names = "--no-header", description = "The first line is a row.")
    private boolean noHeader;

    @Option(names = "--delimiter", paramLabel = "CHAR", description = "What stands between fields.")
    private @Nullable String delimiter;

    @Option(names = "--null", paramLabel = "TEXT", description = "The text that means NULL.")
    private @Nullable String nullText;

    @Option(names = "--columns", paramLabel = "A,B", description = "The table's columns, in the file's order.")
    private @Nullable String columns;

    @Option(
            names = {"-o", "--option"},
            paramLabel = "NAME=VALUE",
            description = "Any other option of the loader, as an error's hint names it.")
    private Map<String, String> options = new LinkedHashMap<>();

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        ApiClient api = target.api();
        if (Files.isDirectory(file)) {
            throw new Failure(file + " is a directory");
        }
        boolean piped = file.toString().equals("-");
        long start = System.nanoTime();
        long rows;
        try (InputStream source = piped ? System.in : Files.newInputStream(file);
                ProgressBar bar = new ProgressBar(piped ? 0 : Files.size(file))) {
            rows = api.load(
                    table, contentType(), parameters(), BodyPublishers.ofInputStream(() -> reporting(source, bar)));
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf(
                Locale.ROOT, "Loaded %d %s into %s in %.1f s.%n", rows, rows == 1 ? "row" : "rows", table, seconds);
        return 0;
    }

    private String contentType() {
        boolean json = format == null ? file.toString().matches("(?is).*\\.(ndjson|jsonl)") : format == Format.NDJSON;
        return json ? "application/x-ndjson" : "text/csv";
    }

    private Map<String, String> parameters() {
        Map<String, String> parameters = new LinkedHashMap<>(options);
        parameters.computeIfAbsent("header", unset -> noHeader ? "false" : null);
        parameters.computeIfAbsent("delimiter", unset -> delimiter);
        parameters.computeIfAbsent("null", unset -> nullText);
        parameters.computeIfAbsent("columns", unset -> columns);
        return parameters;
    }

    private static InputStream reporting(InputStream source, ProgressBar bar) {
        return new ProxyInputStream(source) {
            @Override
            protected void afterRead(int bytes) {
                bar.advance(Math.max(0, bytes));
            }

            // Some JDKs' HTTP clients take an IOException for the body's end, which would commit part of a file.
            @Override
            protected void handleIOException(IOException e) {
                throw new Failure("could not read the file: " + e.getMessage());
            }
        };
    }
}
