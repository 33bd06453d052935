package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.HowdahDatabase;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.PostgresBinaries;
import io.howdah.cli.postgres.ServerSpec;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalPostgresIT {
    @TempDir
    static Path directory;

    private static ServerSpec spec;
    private static LocalPostgres server;

    @BeforeAll
    static void start() throws Exception {
        spec = new ServerSpec("test PostgreSQL", directory.toRealPath(), Ports.pick(), 20, "super");
        server = new LocalPostgres(spec, Servers.BINARIES);
        server.start();
        HowdahDatabase.prepare(spec, "user", "system");
    }

    @AfterAll
    static void stop() throws Exception {
        server.stop();
    }

    @Test
    void isDurableAndClosedByDefault() {
        try (PostgresSession admin = connect(ServerSpec.SUPERUSER, "super")) {
            assertThat(admin.run("""
                            SELECT current_setting(name)
                            FROM unnest('{fsync,listen_addresses,unix_socket_directories}'::text[]) AS name
                            """).firstColumn()).containsExactly("on", "127.0.0.1", "");
            assertThat(admin.run("SELECT DISTINCT auth_method FROM pg_hba_file_rules")
                            .value())
                    .isEqualTo("scram-sha-256");
        }
        assertThatThrownBy(() -> DriverManager.getConnection(spec.url("howdah"), ServerSpec.SUPERUSER, "guess"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void onlyTheSystemRoleHasItsRights() {
        try (PostgresSession user = connect(HowdahDatabase.USER_ROLE, "user");
                PostgresSession system = connect(HowdahDatabase.SYSTEM_ROLE, "system")) {
            user.run("CREATE SCHEMA mine; CREATE TABLE t (); CREATE TEMPORARY TABLE u ()");
            assertThat(user.fail("SET session_replication_role = replica").sqlState())
                    .isEqualTo("42501");
            assertThat(user.fail("SET ROLE howdah_system").sqlState()).isEqualTo("42501");
            system.run("SET session_replication_role = replica; DROP TABLE t");
            assertThat(system.run(
                                    "SELECT rolsuper, rolbypassrls, rolcreaterole FROM pg_roles WHERE rolname ~ 'howdah' ORDER BY rolname")
                            .rows())
                    .containsExactly(List.of("f", "t", "t"), List.of("f", "f", "f"));
        }
    }

    @Test
    void theSystemRoleOfAnEarlierReleaseComesToCreateRolesThatLogIn() throws Exception {
        try (PostgresSession admin = connect(ServerSpec.SUPERUSER, "super");
                PostgresSession system = connect(HowdahDatabase.SYSTEM_ROLE, "system")) {
            admin.run("ALTER ROLE howdah_system NOCREATEROLE");

            HowdahDatabase.prepare(spec, "user", "system");

            system.run("""
                    CREATE ROLE howdah_roles;
                    GRANT CONNECT ON DATABASE howdah TO howdah_roles;
                    CREATE ROLE alice LOGIN PASSWORD 'derived' IN ROLE howdah_roles
                    """);
            try (PostgresSession alice = connect("alice", "derived")) {
                assertThat(alice.run("SELECT system_user").value()).isEqualTo("scram-sha-256:alice");
            } finally {
                admin.run("DROP OWNED BY howdah_roles; DROP ROLE alice, howdah_roles");
            }
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void restartsWhileABusyBackendOutlivesItsPostmaster() throws Exception {
        try (PostgresSession busy = connect(HowdahDatabase.USER_ROLE, "user");
                PostgresSession watcher = connect(HowdahDatabase.USER_ROLE, "user")) {
            watcher.run("CREATE TABLE kept AS SELECT 42 AS answer");
            Thread.startVirtualThread(
                    () -> busy.attempt("DO $$ BEGIN PERFORM pg_advisory_lock(1); LOOP END LOOP; END $$"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> watcher.run("SELECT FROM pg_locks WHERE locktype = 'advisory'")
                                    .rowCount()
                            == 1);
            ProcessHandle.of(server.pid().orElseThrow()).orElseThrow().destroyForcibly();
            await().atMost(Duration.ofMinutes(1)).until(() -> server.pid().isEmpty());

            server.start();
        }
        try (PostgresSession user = connect(HowdahDatabase.USER_ROLE, "user")) {
            assertThat(user.run("TABLE kept").value()).isEqualTo("42");
        }
    }

    @Test
    void anotherMajorVersionIsSkippedOnThePathAndRefusedWhenNamed(@TempDir Path old) throws Exception {
        for (String program : List.of("postgres", "initdb")) {
            Files.writeString(old.resolve(program), "#!/bin/sh\necho 'postgres (PostgreSQL) 15.18'\n");
            Files.setPosixFilePermissions(old.resolve(program), PosixFilePermissions.fromString("rwx------"));
        }
        Path right = Servers.BINARIES.directory().toRealPath();

        assertThat(new PostgresBinaries(Map.of("PATH", old + ":" + right), System.out::println).directory())
                .isEqualTo(right);
        assertThatThrownBy(
                        new PostgresBinaries(Map.of("HOWDAH_POSTGRES_BIN", old.toString()), System.out::println)
                                ::directory)
                .hasMessageContaining("holds no PostgreSQL 18 server");
    }

    private static PostgresSession connect(String role, String password) {
        return new PostgresSession(spec, HowdahDatabase.NAME, role, password);
    }
}
