package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.dump.SourceDump;
import io.howdah.cli.os.Failure;
import io.howdah.cli.terminal.Printable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
        name = "import",
        description = "Copy a running PostgreSQL into the cluster, as a job. If the cluster has none of its tables, it"
                + " creates the schema first, with pg_dump.")
public final class ImportCommand implements Callable<Integer> {
    @Mixin
    private CoordinatorOptions coordinator = new CoordinatorOptions();

    @Mixin
    private JobWatch watch = new JobWatch();

    @Parameters(
            paramLabel = "URL",
            description = "The source, as postgresql://user@host:port/database. Its password may be in PGPASSWORD.")
    private String source = "";

    @Option(names = "--follow", description = "Go on applying the source's changes, until `howdah jobs finish`.")
    private boolean follow;

    @Option(names = "--check", description = "Only list what would harm the source, be missed or fail.")
    private boolean checkOnly;

    @Option(names = "--schema-only", description = "Only create the schema, so that its tables can be placed first.")
    private boolean schemaOnly;

    @Option(names = "--exclude", paramLabel = "TABLE", description = "Leave out this table's rows. It can be repeated.")
    private List<String> exclude = new ArrayList<>();

    @Option(names = "--skip-large-objects", description = "Start although the source has large objects.")
    private boolean skipLargeObjects;

    @Option(names = "--parallel", paramLabel = "N", description = "Load so many parts of tables at once (default: 4).")
    private int parallel = 4;

    @Override
    public Integer call() throws IOException, InterruptedException {
        ApiClient api = coordinator.api();
        String password = System.getenv().getOrDefault("PGPASSWORD", "");
        Map<String, Object> request = Map.of(
                "url", source,
                "password", password,
                "follow", follow,
                "parallel", parallel,
                "exclude", exclude,
                "skipLargeObjects", skipLargeObjects);
        JsonNode found = api.post("/v1/imports/check", request);
        boolean needsSchema = found.path("needsSchema").asBoolean();
        boolean lacksOnlySchema = needsSchema && found.path("problems").size() == 1;
        if (!checkOnly && (schemaOnly || lacksOnlySchema)) {
            if (!needsSchema && found.path("tables").asInt() > 0) {
                throw new Failure("the cluster already has tables of the source", "Drop them, or import into them.");
            }
            System.err.println("Creating the schema.");
            new SourceDump(found.required("source"), source, password)
                    .createSchemaIn(api, Clusters.binaries().client("pg_dump"));
            System.err.println("Created the schema.");
            if (schemaOnly) {
                return 0;
            }
            found = api.post("/v1/imports/check", request);
        }
        print("warning", found.path("warnings"));
        if (checkOnly && lacksOnlySchema) {
            System.out.println("Nothing on the source is in the way. The cluster has none of its tables yet.");
            return 0;
        }
        print("problem", found.path("problems"));
        if (!found.path("problems").isEmpty()) {
            throw new Failure("the import cannot start");
        }
        if (checkOnly) {
            System.out.println("Nothing is in the way. Tables to import: "
                    + found.path("tables").asInt() + ".");
            return 0;
        }
        JsonNode job = api.post("/v1/imports", request);
        if (follow) {
            System.err.printf(
                    "To move the application, stop its writes and run `howdah jobs finish %s`.%n",
                    job.required("id").asString());
        }
        watch.follow(api, job);
        return 0;
    }

    /** Returns the job, once the cluster has all of the source's writes or the job has ended. */
    static JsonNode finish(ApiClient api, long id) {
        // An earlier request stays in force, so the switch may have come at a lull long ago.
        JsonNode earlier = api.get("/v1/imports/" + id);
        if (earlier.path("finishing").asBoolean() && earlier.path("ready").asBoolean()) {
            System.out.println("This import has already stopped following, as it was told to earlier."
                    + " Later writes to the source are not in the cluster.");
            return earlier.required("job");
        }
        while (true) {
            JsonNode status = api.post("/v1/imports/" + id + "/finish", Map.of());
            JsonNode job = status.required("job");
            if (status.path("ready").asBoolean()) {
                System.out.println("The cluster has all of the source's writes. Point the application at it now.");
                return job;
            }
            if (job.has("finishedAt")) {
                return job;
            }
            System.err.println(
                    Printable.line("Not yet: " + job.at("/progress/message").asString()));
        }
    }

    static void print(String kind, JsonNode findings) {
        for (JsonNode finding : findings) {
            System.err.println(
                    kind + ": " + Printable.line(finding.path("message").asString()));
            System.err.println("   hint: " + Printable.line(finding.path("hint").asString()));
        }
    }
}
