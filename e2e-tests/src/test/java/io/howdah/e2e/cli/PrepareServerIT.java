package io.howdah.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.howdah.cli.os.Commands;
import io.howdah.cli.os.Commands.Outcome;
import io.howdah.cli.os.Ports;
import io.howdah.cli.postgres.LocalPostgres;
import io.howdah.cli.postgres.ServerSpec;
import io.howdah.e2e.harness.PostgresSession;
import io.howdah.e2e.harness.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code prepare-server.sql} in psql, for an administrator who is no superuser, as on a managed service. */
class PrepareServerIT {
    private static final String PASSWORD = "password";
    private static final String ADMIN = "admin";

    private static final String RIGHTS = """
            SELECT rolname || ': ' || concat_ws(' ',
                CASE WHEN rolcanlogin THEN 'LOGIN' END,
                CASE WHEN rolsuper THEN 'SUPERUSER' END,
                CASE WHEN rolbypassrls THEN 'BYPASSRLS' END,
                CASE WHEN rolcreaterole THEN 'CREATEROLE' END,
                CASE WHEN has_parameter_privilege(r.oid, 'session_replication_role', 'SET') THEN 'replica' END,
                CASE WHEN has_function_privilege(r.oid, 'pg_cancel_backend'::regproc, 'EXECUTE') THEN 'cancel' END,
                (SELECT 'as ' || string_agg(rolname, ',' ORDER BY rolname) FROM pg_roles
                 WHERE rolname ~ 'howdah|^admin' AND pg_has_role(r.oid, oid, 'USAGE') AND pg_has_role(r.oid, oid, 'SET')))
            FROM pg_roles r WHERE rolname ^@ 'howdah'
            UNION ALL
            SELECT format('database: %s %s', datdba::regrole, datacl) FROM pg_database WHERE datname = 'howdah'
            UNION ALL
            SELECT 'public: ' || nspowner::regrole FROM pg_namespace WHERE nspname = 'public'
            """;

    private static final List<String> PREPARED = List.of(
            "howdah_system: LOGIN BYPASSRLS CREATEROLE replica cancel as howdah_system,howdah_user",
            "howdah_user: LOGIN as howdah_user",
            "database: howdah_system {howdah_system=CTc/howdah_system,howdah_user=CTc/howdah_system}",
            "public: howdah_user");

    @TempDir
    static Path directory;

    private static ServerSpec spec;
    private static LocalPostgres server;

    @BeforeAll
    static void start() throws Exception {
        spec = new ServerSpec("test PostgreSQL", directory.toRealPath(), Ports.pick(), 20, PASSWORD);
        server = new LocalPostgres(spec, Servers.BINARIES);
        server.start();
    }

    @AfterAll
    static void stop() throws Exception {
        server.stop();
    }

    @BeforeEach
    void createAdministratorAndDatabase() {
        try (PostgresSession superuser = connect(ServerSpec.SUPERUSER, "postgres")) {
            superuser.run("CREATE ROLE admin LOGIN CREATEDB CREATEROLE BYPASSRLS PASSWORD '" + PASSWORD + "'");
            superuser.run("GRANT SET ON PARAMETER session_replication_role TO admin WITH GRANT OPTION");
            superuser.run("CREATE DATABASE howdah OWNER admin");
        }
    }

    @AfterEach
    void dropThem() {
        try (PostgresSession superuser = connect(ServerSpec.SUPERUSER, "postgres")) {
            superuser.run("DROP DATABASE howdah WITH (FORCE)");
            superuser.run("REVOKE ALL ON PARAMETER session_replication_role FROM admin CASCADE");
            for (String role : superuser
                    .run("SELECT rolname FROM pg_roles WHERE rolname ^@ 'howdah'")
                    .firstColumn()) {
                superuser.run("DROP OWNED BY " + role + "; DROP ROLE " + role);
            }
            superuser.run("DROP ROLE admin");
        }
    }

    @Test
    void anAdministratorDoesAllButTheRevokeAndASuperuserCanAddThat() throws Exception {
        Outcome outcome = prepare(ADMIN, "howdah");

        assertThat(outcome.status()).as(outcome.output()).isZero();
        assertThat(outcome.output())
                .containsOnlyOnce("WARNING")
                .contains("only a superuser can keep pg_stat_get_activity", "have a superuser run this script too");
        assertThat(rights())
                .containsExactlyInAnyOrderElementsOf(PREPARED.stream()
                        .map(line -> line.replace("howdah_user: LOGIN", "howdah_user: LOGIN cancel"))
                        .toList());
        try (PostgresSession admin = connect(ADMIN, "howdah")) {
            admin.run("ALTER ROLE howdah_user PASSWORD '%1$s'; ALTER ROLE howdah_system PASSWORD '%1$s'"
                    .formatted(PASSWORD));
        }
        try (PostgresSession user = connect("howdah_user", "howdah");
                PostgresSession system = connect("howdah_system", "howdah")) {
            user.run("CREATE TABLE t ()");
            system.run("SET session_replication_role = replica; DROP TABLE t");
        }

        assertThat(prepare(ServerSpec.SUPERUSER, "howdah")).isEqualTo(new Outcome(0, "DO"));
        assertThat(rights()).containsExactlyInAnyOrderElementsOf(PREPARED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER ROLE admin NOCREATEROLE           | Only roles with the CREATEROLE attribute
            ALTER ROLE admin NOBYPASSRLS            | Only roles with the BYPASSRLS attribute
            ALTER ROLE admin NOCREATEDB             | a role that owns the database and has CREATEDB
            ALTER DATABASE howdah OWNER TO postgres | a role that owns the database and has CREATEDB
            ALTER SCHEMA public OWNER TO postgres   | must be owner of schema public
            REVOKE SET ON PARAMETER session_replication_role FROM admin                  | TO admin WITH GRANT OPTION
            REVOKE GRANT OPTION FOR SET ON PARAMETER session_replication_role FROM admin | TO admin WITH GRANT OPTION
            """)
    void oneWhoLacksARightIsToldAndChangesNothing(String loss, String complaint) throws Exception {
        asSuperuser(loss);
        List<String> before = rights();

        Outcome outcome = prepare(ADMIN, "howdah");

        assertThat(outcome.succeeded()).isFalse();
        assertThat(outcome.output()).containsOnlyOnce("ERROR").contains(complaint);
        assertThat(rights()).isEqualTo(before);
    }

    @Test
    void anotherDatabaseIsRefused() throws Exception {
        Outcome outcome = prepare(ServerSpec.SUPERUSER, "postgres");

        assertThat(outcome.succeeded()).isFalse();
        assertThat(outcome.output()).contains("this is the database \"postgres\", not \"howdah\"");
        assertThat(rights()).noneMatch(line -> line.contains("howdah_"));
    }

    @Test
    void aLaterRunAddsWhatIsMissingAndKeepsWhatUsersChanged() throws Exception {
        assertThat(prepare(ADMIN, "howdah").succeeded()).isTrue();
        asSuperuser("CREATE SCHEMA howdah; DROP SCHEMA public; GRANT TEMPORARY ON DATABASE howdah TO PUBLIC");
        List<String> before = rights();
        asSuperuser("ALTER ROLE howdah_system NOCREATEROLE");

        assertThat(prepare(ADMIN, "howdah").succeeded()).isTrue();

        assertThat(rights()).containsExactlyInAnyOrderElementsOf(before);
    }

    /** Launchers run it at each start, when a transaction in doubt may hold any row that it would write. */
    @Test
    void itWritesNothingWhereNothingIsMissing() throws Exception {
        assertThat(prepare(ServerSpec.SUPERUSER, "howdah").succeeded()).isTrue();
        assertThat(rights()).containsExactlyInAnyOrderElementsOf(PREPARED);
        asSuperuser("CREATE SCHEMA howdah; ALTER DATABASE howdah SET default_transaction_read_only = on");

        assertThat(prepare(ServerSpec.SUPERUSER, "howdah")).isEqualTo(new Outcome(0, "DO"));
    }

    private static Outcome prepare(String role, String database) throws Exception {
        return Commands.attempt(
                List.of(
                        Servers.BINARIES.directory().resolve("psql").toString(),
                        "--no-psqlrc",
                        "--host=" + Ports.HOST,
                        "--port=" + spec.port(),
                        "--username=" + role,
                        "--dbname=" + database,
                        "--set=ON_ERROR_STOP=1",
                        "--file=" + Servers.CHECKOUT.resolve("helm/howdah/files/prepare-server.sql")),
                Map.of("PGPASSWORD", PASSWORD));
    }

    private static List<String> rights() {
        return asSuperuser(RIGHTS);
    }

    private static List<String> asSuperuser(String sql) {
        try (PostgresSession superuser = connect(ServerSpec.SUPERUSER, "howdah")) {
            return superuser.run(sql).firstColumn();
        }
    }

    private static PostgresSession connect(String role, String database) {
        return new PostgresSession(spec, database, role, PASSWORD);
    }
}
