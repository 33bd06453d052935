package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "segments", description = "List a foreign table's segments, or add or remove one.")
public final class SegmentsCommand {
    record NewSegment(
            String server,
            @Nullable String schemaName,
            @Nullable String tableName) {}

    @Command(description = "Log in to each segment, and show its health.")
    void list(@Parameters(paramLabel = "TABLE") String table, @Mixin CoordinatorOptions on) throws IOException {
        print(on.api().get(path(table)).path("items"));
    }

    @Command(description = "Add a segment, whatever its health, and show that.")
    void add(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "SERVER") String server,
            @Option(names = "--schema-name", paramLabel = "NAME", description = "The schema there, if it differs.")
                    @Nullable
                    String schemaName,
            @Option(names = "--table-name", paramLabel = "NAME", description = "The table there, if it differs.")
                    @Nullable
                    String tableName,
            @Mixin CoordinatorOptions on)
            throws IOException {
        print(List.of(on.api().post(path(table), new NewSegment(server, schemaName, tableName))));
    }

    @Command(description = "Drop a segment. Its server is not touched.")
    void remove(
            @Parameters(paramLabel = "TABLE") String table,
            @Parameters(paramLabel = "SERVER") String server,
            @Mixin CoordinatorOptions on)
            throws IOException {
        on.api().delete(path(table) + "/" + ApiClient.encode(server));
    }

    private static void print(Iterable<JsonNode> segments) {
        Listing.print(segments, "server", "schemaName", "tableName", "healthy", "error");
    }

    private static String path(String table) {
        return ForeignTablesCommand.PATH + "/" + ApiClient.encode(table) + "/segments";
    }
}
