package io.howdah.coordinator.cluster.membership;

import static java.util.stream.Collectors.joining;

import io.howdah.model.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** The privileges and settings that a worker's PostgreSQL must have, and what to do about each that it lacks. */
@Component
final class ServerNeeds {
    /** @param remedy a sentence, or a statement to run on that server */
    record Lack(String reason, String remedy) {}

    /**
     * @param condition SQL over the rows of {@link #SUBJECTS}
     * @param reason like the remedy, it may name {@code {system}}, {@code {user}} and {@code {database}}
     */
    private record Need(String condition, String reason, String remedy) {
        Lack lack(Row names) {
            return new Lack(named(reason, names), named(remedy, names));
        }

        private static String named(String text, Row names) {
            return text.replace("{system}", names.text(0))
                    .replace("{user}", names.text(1))
                    .replace("{database}", names.text(2));
        }
    }

    private static final String NAMES =
            "SELECT quote_ident(s.rolname), quote_ident($1::text), quote_ident(d.datname), ";

    /** The system role, the database and the users' role. */
    private static final String SUBJECTS = """
            FROM pg_roles s
            JOIN pg_database d ON d.datname = current_database()
            LEFT JOIN pg_roles u ON u.rolname = $1::text
            WHERE s.rolname = current_user
            """;

    private static final String HAS_ROLES = "SELECT to_regrole('howdah_roles') IS NOT NULL";

    private static final Need PREPARES = new Need(
            "current_setting('max_prepared_transactions')::int > 0",
            "its PostgreSQL cannot prepare transactions",
            "Set max_prepared_transactions to at least howdah.connections.");

    private static final Need CREATES_ROLES = new Need(
            "s.rolcreaterole",
            "{system} lacks CREATEROLE, and the cluster has roles",
            "ALTER ROLE {system} CREATEROLE;");

    private static final List<Need> TO_JOIN = List.of(
            PREPARES,
            new Need(
                    "current_setting('max_locks_per_transaction')::int >= 256",
                    "its PostgreSQL has room for too few locks",
                    "Set max_locks_per_transaction to at least 256."),
            new Need(
                    "u.oid IS NOT NULL",
                    "its PostgreSQL has no role {user}",
                    "Name the roles as on the catalog, and give every service the same howdah.postgres.user-role."),
            // It runs users' statements about roles, and PostgreSQL must refuse those that would make a superuser.
            new Need("NOT s.rolsuper", "{system} is a superuser", "ALTER ROLE {system} NOSUPERUSER;"),
            new Need("s.rolbypassrls", "{system} lacks BYPASSRLS", "ALTER ROLE {system} BYPASSRLS;"),
            new Need(
                    "pg_has_role(u.oid, 'USAGE') AND pg_has_role(u.oid, 'SET')",
                    "{system} cannot act as {user}",
                    "GRANT {user} TO {system} WITH INHERIT TRUE, SET TRUE;"),
            new Need(
                    "has_parameter_privilege('session_replication_role', 'SET')",
                    "{system} cannot set session_replication_role",
                    "GRANT SET ON PARAMETER session_replication_role TO {system};"),
            executes("pg_stat_get_activity"),
            executes("pg_terminate_backend"),
            new Need(
                    "d.datdba = s.oid",
                    "{system} does not own the database",
                    "ALTER DATABASE {database} OWNER TO {system};"),
            new Need("u.rolcanlogin", "{user} cannot log in", "ALTER ROLE {user} LOGIN;"),
            new Need("NOT u.rolsuper", "{user} is a superuser", "ALTER ROLE {user} NOSUPERUSER;"),
            // Howdah's own guards on users' tables are row-level security.
            new Need("NOT u.rolbypassrls", "{user} has BYPASSRLS", "ALTER ROLE {user} NOBYPASSRLS;"),
            new Need("NOT u.rolcreaterole", "{user} has CREATEROLE", "ALTER ROLE {user} NOCREATEROLE;"),
            onDatabase("CONNECT"),
            onDatabase("CREATE"),
            onDatabase("TEMPORARY"),
            // On a worker that was a member before, one of the users' own roles may have it.
            new Need("""
                    (SELECT nspowner = u.oid OR nspowner <> 'pg_database_owner'::regrole AND pg_has_role(nspowner, 'MEMBER')
                     FROM pg_namespace WHERE nspname = 'public')""", "{user} does not own the schema public", "ALTER SCHEMA public OWNER TO {user};"));

    private final Cluster cluster;
    private final String userRole;

    ServerNeeds(Cluster cluster, @Value("${howdah.postgres.user-role}") String userRole) {
        this.cluster = cluster;
        this.userRole = userRole;
    }

    List<Lack> lacksToJoin(Worker candidate) {
        List<Need> needs = new ArrayList<>(TO_JOIN);
        if (cluster.administer(Server.CATALOG, HAS_ROLES).getFirst().flag(0)) {
            needs.add(CREATES_ROLES);
        }
        return lacks(candidate, needs);
    }

    /** A member may have joined under an earlier release's rules, and the cluster cannot serve without its shards. */
    List<Lack> lacksToReturn(Worker member) {
        return lacks(member, List.of(PREPARES));
    }

    private List<Lack> lacks(Worker worker, List<Need> needs) {
        // A condition is NULL if what it asks about does not exist.
        String conditions = needs.stream()
                .map(need -> "(" + need.condition() + ") IS FALSE")
                .collect(joining(", ", "", "\n"));
        Row answer = cluster.administer(worker, NAMES + conditions + SUBJECTS, userRole)
                .getFirst();
        return IntStream.range(0, needs.size())
                .filter(index -> answer.flag(3 + index))
                .mapToObj(index -> needs.get(index).lack(answer))
                .toList();
    }

    private static Need executes(String function) {
        return new Need(
                "has_function_privilege('" + function + "'::regproc, 'EXECUTE')",
                "{system} cannot call " + function,
                "GRANT EXECUTE ON FUNCTION " + function + " TO {system};");
    }

    private static Need onDatabase(String privilege) {
        return new Need(
                "has_database_privilege(u.oid, d.oid, '" + privilege + "')",
                "{user} lacks " + privilege + " on the database",
                "GRANT " + privilege + " ON DATABASE {database} TO {user};");
    }
}
