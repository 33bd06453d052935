package io.howdah.cli.dump;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.client.ApiError;
import io.howdah.cli.os.Failure;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Brings an import's schema over with pg_dump, which a coordinator does not have. */
public final class SourceDump {
    private static final Pattern PASSWORD = Pattern.compile("[a-z]+://[^:@/?]+:([^@/]*)@");

    private final Map<String, String> login;

    /**
     * @param address the URL as the coordinator has read it
     * @param password for a URL that has none
     */
    public SourceDump(JsonNode address, String url, String password) {
        Matcher own = PASSWORD.matcher(url);
        login = Map.of(
                "PGHOST", address.required("host").asString(),
                "PGPORT", address.required("port").asString(),
                "PGDATABASE", address.required("dbname").asString(),
                "PGUSER", address.required("user").asString(),
                "PGSSLMODE", address.required("sslmode").asString(),
                "PGPASSWORD", own.lookingAt() ? URLDecoder.decode(own.group(1).replace("+", "%2B"), UTF_8) : password);
    }

    /** One request is one transaction, so a statement that is refused leaves nothing behind. */
    public void createSchemaIn(ApiClient api, Path pgDump) throws IOException, InterruptedException {
        String script = dump(pgDump);
        try {
            api.post("/v1/query", Map.of("sql", script));
        } catch (ApiError e) {
            throw new Failure(
                    "the schema was not created: " + e.getMessage(),
                    "Write it to a file with pg_dump --schema-only --no-owner --no-privileges, change what is refused,"
                            + " and run that with psql.");
        }
    }

    private String dump(Path pgDump) throws IOException, InterruptedException {
        String key = UUID.randomUUID().toString().replace("-", "");
        ProcessBuilder command = new ProcessBuilder(
                        pgDump.toString(),
                        "--schema-only",
                        "--no-password",
                        "--encoding=UTF8",
                        "--no-owner",
                        "--no-privileges",
                        "--no-publications",
                        "--no-subscriptions",
                        "--no-tablespaces",
                        "--no-security-labels",
                        "--restrict-key=" + key)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        // The user's own, such as PGSERVICE and PGHOSTADDR, could send the password to another server.
        command.environment().keySet().removeIf(name -> name.startsWith("PG"));
        command.environment().putAll(login);
        Process process = command.start();
        String script = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new Failure("pg_dump could not read the source's schema");
        }
        // Only psql understands these two lines.
        return script.replace("\\restrict " + key, "").replace("\\unrestrict " + key, "");
    }
}
