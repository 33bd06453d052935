package io.howdah.cli.command;

import io.howdah.cli.client.ApiClient;
import io.howdah.cli.cluster.ClusterHome;
import io.howdah.cli.cluster.ClusterSpec;
import io.howdah.cli.os.Failure;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.HowdahDatabase;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The coordinator that a command talks to. A token is never an argument, which other users could read. */
public final class CoordinatorOptions {
    @Option(
            names = "--url",
            defaultValue = "${env:HOWDAH_URL}",
            description = "A coordinator, with its token in HOWDAH_TOKEN (default: HOWDAH_URL, or the local cluster).")
    private @Nullable URI url;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            defaultValue = "${env:HOWDAH_CA_FILE}",
            description = "The authorities to trust for an https URL, as PEM (default: HOWDAH_CA_FILE, or Java's own).")
    private @Nullable Path caFile;

    public ApiClient api() throws IOException {
        String token = givenToken();
        if (url == null || url.toString().isEmpty()) {
            ClusterSpec local = ClusterHome.fromEnvironment().read();
            return new ApiClient(local.url(), token.isEmpty() ? local.secrets().adminToken() : token);
        }
        if (url.getHost() == null || !Set.of("http", "https").contains(String.valueOf(url.getScheme()))) {
            throw new Failure(url + " is not an http or https URL");
        }
        if (token.isEmpty()) {
            throw new Failure("there is no token for " + url, "Set HOWDAH_TOKEN.");
        }
        ApiClient api = new ApiClient(url, token);
        return caFile == null || caFile.toString().isEmpty() ? api : api.trusting(caFile);
    }

    /**
     * The variables with which PostgreSQL's clients log in to the same coordinator.
     *
     * @param port its port for their protocol, unless it is the usual one
     */
    Map<String, String> postgresLogin(@Nullable Integer port) throws IOException {
        Map<String, String> login = new HashMap<>();
        String kind = api().get("/v1/token").required("role").asString();
        if (kind.equals("role")) {
            throw new Failure(
                    "a role's token cannot log in over PostgreSQL's protocol",
                    "Use the admin token, or run pg_dump with the role's password.");
        }
        login.put("PGUSER", kind);
        login.put("PGDATABASE", HowdahDatabase.NAME);
        login.put("PGPASSWORD", givenToken());
        if (url == null || url.toString().isEmpty()) {
            ClusterSpec local = UrlCommand.localCluster();
            login.put("PGHOST", Ports.HOST);
            login.put("PGPORT", Integer.toString(local.pgPort()));
            login.replace("PGPASSWORD", "", local.secrets().adminToken());
        } else {
            login.put("PGHOST", url.getHost().replaceAll("[\\[\\]]", ""));
            if (url.getScheme().equals("https")) {
                login.put("PGSSLMODE", "verify-full");
                login.put(
                        "PGSSLROOTCERT", caFile == null || caFile.toString().isEmpty() ? "system" : caFile.toString());
            }
        }
        if (port != null) {
            login.put("PGPORT", port.toString());
        }
        return login;
    }

    private static String givenToken() {
        String token = System.getenv().getOrDefault("HOWDAH_TOKEN", "").strip();
        if (!token.matches("\\p{Graph}*")) {
            throw new Failure("HOWDAH_TOKEN holds characters that no token has");
        }
        return token;
    }
}
