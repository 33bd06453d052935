package io.howdah.cli.command;

import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "foreign-tables", description = "List the foreign tables, or add one.")
public final class ForeignTablesCommand implements Callable<Integer> {
    static final String PATH = "/v1/foreign-tables";

    @Mixin
    private CoordinatorOptions target = new CoordinatorOptions();

    @Override
    public Integer call() throws IOException {
        Listing.print(target.api().get(PATH).path("items"), "schema", "name", "server", "segments");
        return 0;
    }

    @Command(description = "Create a foreign table, which reads SERVER until it has a segment.")
    void add(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(index = "1", paramLabel = "SERVER") String server,
            @Parameters(index = "2..*", arity = "1..*", paramLabel = "COLUMN=TYPE") List<String> columns,
            @Option(names = "--schema", defaultValue = "public", description = "Its schema (default: public).")
                    String schema,
            @Mixin CoordinatorOptions on)
            throws IOException {
        List<Map<String, String>> declared =
                columns.stream().map(ForeignTablesCommand::column).toList();
        on.api().post(PATH, Map.of("schema", schema, "name", name, "server", server, "columns", declared));
    }

    private static Map<String, String> column(String text) {
        String[] parts = text.split("=", 2);
        if (parts.length < 2) {
            throw new Failure("the column " + text + " has no type", "Write each as COLUMN=TYPE, such as id=int.");
        }
        return Map.of("name", parts[0], "type", parts[1]);
    }
}
