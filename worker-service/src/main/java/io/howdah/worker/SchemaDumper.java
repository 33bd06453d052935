package io.howdah.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.connection.PostgresAccess;
import io.howdah.node.connection.PostgresTls;
import io.howdah.rpc.SchemaDump;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.postgresql.Driver;
import org.springframework.stereotype.Component;

/** Runs {@code pg_dump} for the users' part of this worker's schema, which a joining worker needs. */
@Component
final class SchemaDumper {
    /** The driver's settings that libpq needs too, with its variable for each. */
    private static final Map<String, String> VARIABLES = Map.of(
            "PGHOST", "PGHOST",
            "PGPORT", "PGPORT",
            "PGDBNAME", "PGDATABASE",
            "sslmode", "PGSSLMODE",
            "sslrootcert", "PGSSLROOTCERT");

    private static final String HINT = "The workers need PostgreSQL 18's pg_dump, at the path in howdah.pg-dump."
            + " For a local cluster, set HOWDAH_POSTGRES_BIN to a directory that has it.";

    private final String program;
    private final PostgresAccess access;
    private final Properties url;

    SchemaDumper(WorkerProperties properties, PostgresAccess access) {
        this.program = properties.pgDump();
        this.access = access;
        this.url = Objects.requireNonNull(Driver.parseURL(access.url(), null));
    }

    SchemaDump dump() {
        try {
            String script =
                    PostgresTls.authorities(url).map(this::scriptTrusting).orElseGet(() -> script(Map.of()));
            return SchemaDump.newBuilder().setScript(script).build();
        } catch (SqlError e) {
            return SchemaDump.newBuilder().setFailure(Steps.failure(e)).build();
        }
    }

    /** libpq takes its authorities only from a file. */
    private String scriptTrusting(String authorities) {
        try {
            Path file = Files.createTempFile("howdah-", ".pem");
            try {
                return script(Map.of(
                        "PGSSLROOTCERT", Files.writeString(file, authorities).toString()));
            } finally {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw failure("could not write its authorities to a temporary file: " + e);
        }
    }

    private String script(Map<String, String> variables) {
        String key = UUID.randomUUID().toString().replace("-", "");
        try {
            Process process = command(key, variables).start();
            CompletableFuture<String> errors = CompletableFuture.supplyAsync(
                    () -> process.errorReader(UTF_8).lines().collect(Collectors.joining("\n")),
                    Thread::startVirtualThread);
            String script = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw failure(errors.join());
            }
            // Only psql understands these two lines.
            return script.replace("\\restrict " + key, "").replace("\\unrestrict " + key, "");
        } catch (IOException e) {
            throw new SqlError(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "a new worker needs the schema, and pg_dump cannot be run")
                    .withDetail(String.valueOf(e.getMessage()))
                    .withHint(HINT);
        }
    }

    private ProcessBuilder command(String key, Map<String, String> variables) {
        ProcessBuilder command = new ProcessBuilder(
                program,
                "--schema-only",
                "--no-password",
                "--encoding=UTF8",
                "--exclude-schema=pg_catalog",
                "--exclude-schema=howdah",
                "--exclude-schema=howdah_scratch",
                "--lock-wait-timeout=500",
                "--restrict-key=" + key);
        Map<String, String> environment = command.environment();
        VARIABLES.forEach(
                (setting, variable) -> environment.compute(variable, (name, inherited) -> url.getProperty(setting)));
        environment.putAll(variables);
        environment.put("PGUSER", access.userRole());
        environment.put("PGPASSWORD", access.userPassword());
        return command;
    }

    private static SqlError failure(String output) {
        return output.contains("LOCK TABLE")
                ? new SqlError(SqlState.LOCK_NOT_AVAILABLE, "a table is locked against pg_dump")
                : new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "pg_dump failed")
                        .withDetail(output)
                        .withHint(HINT);
    }
}
