package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "foreign-servers",
        description = "List the foreign servers, or add or remove one.",
        subcommands = ForeignServersCommand.Add.class)
public final class ForeignServersCommand implements Callable<Integer> {
    private static final String PATH = "/v1/foreign-servers";

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        Listing.print(target.api().get(PATH).path("items"), "name", "host", "port", "dbname", "user", "sslmode");
        return 0;
    }

    @Command(description = "Drop a foreign server and its login. The server itself is not touched.")
    void remove(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--cascade", description = "Also drop its segments, and the tables created on it.")
                    boolean cascade,
            @Mixin CoordinatorOptions on)
            throws IOException {
        on.api().delete(PATH + "/" + ApiClient.encode(name) + "?cascade=" + cascade);
    }

    @Command(name = "add", description = "Define a foreign server and its login.")
    static final class Add implements Callable<Integer> {
        @Mixin
        private CoordinatorOptions target = new CoordinatorOptions();

        @Parameters(index = "0", paramLabel = "NAME")
        private String name = "";

        @Parameters(index = "1", paramLabel = "HOST")
        private String host = "";

        @Option(names = "--port", paramLabel = "P", description = "Its port (default: 5432).")
        private @Nullable Integer port;

        @Option(names = "--dbname", paramLabel = "NAME", description = "Its database (default: the user's name).")
        private @Nullable String dbname;

        @Option(names = "--sslmode", paramLabel = "MODE", description = "As in libpq (default: prefer).")
        private @Nullable String sslmode;

        @Option(names = "--user", paramLabel = "NAME", required = true, description = "Who logs in to it.")
        private String user = "";

        // Other users could read an argument.
        @Option(
                names = "--password-file",
                paramLabel = "FILE",
                description = "A file whose first line is the password.")
        private @Nullable Path passwordFile;

        @Override
        public Integer call() throws IOException {
            Map<String, @Nullable Object> server = new HashMap<>(Map.of("name", name, "host", host, "user", user));
            server.put("port", port);
            server.put("dbname", dbname);
            server.put("sslmode", sslmode);
            if (passwordFile != null) {
                server.put(
                        "password",
                        Files.readString(passwordFile).lines().findFirst().orElse(""));
            }
            target.api().post(PATH, server);
            return 0;
        }
    }
}
