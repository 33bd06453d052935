package io.howdah.coordinator.schema.role;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.ArrayList;
import java.util.List;

/** Gives a joining worker the cluster's roles. */
public final class RoleCopy {
    private static final String ROLES = """
            SELECT unnest(ARRAY[
                format('CREATE ROLE %I %sLOGIN %sINHERIT %sCREATEROLE', rolname, CASE WHEN NOT rolcanlogin THEN 'NO' END,
                    CASE WHEN NOT rolinherit THEN 'NO' END, CASE WHEN NOT rolcreaterole THEN 'NO' END),
                format('SELECT howdah.enlist(%L)', rolname)])
            FROM pg_roles WHERE oid IN (SELECT oid FROM howdah.cluster_role)
            """;

    /** A grantor must have its admin option before it grants. */
    private static final String MEMBERS = """
            WITH RECURSIVE own AS (
                SELECT * FROM pg_auth_members
                WHERE roleid IN (SELECT oid FROM howdah.cluster_role) AND member IN (SELECT oid FROM howdah.cluster_role)
            ), step AS (
                SELECT own.*, 0 AS depth FROM own WHERE grantor NOT IN (SELECT oid FROM howdah.cluster_role)
                UNION
                SELECT own.*, depth + 1 FROM step JOIN own ON (own.roleid, own.grantor) = (step.roleid, step.member)
                WHERE step.admin_option AND depth < 100)
            SELECT format('GRANT %s TO %s WITH ADMIN %s, INHERIT %s, SET %s%s', roleid::regrole, member::regrole, admin_option::text,
                inherit_option::text, set_option::text, CASE WHEN min(depth) > 0 THEN ' GRANTED BY ' || grantor::regrole END)
            FROM step GROUP BY roleid, member, grantor, admin_option, inherit_option, set_option ORDER BY min(depth)
            """;

    private static final String ON_DATABASE = """
            SELECT format('GRANT %s ON DATABASE %I TO %s%s', privilege_type, $1::text, grantee::regrole, CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
            FROM pg_database, aclexplode(datacl)
            WHERE datname = current_database() AND (grantee = to_regrole('howdah_roles') OR grantee IN (SELECT oid FROM howdah.cluster_role))
            """;

    private final Links links;
    private final Server worker;

    public RoleCopy(Links links, Server worker) {
        this.links = links;
        this.worker = worker;
    }

    /** Comes when the worker has none of the users' objects. One that was a member before still has the roles of that time. */
    public void copy() {
        List<String> stale = texts(links.query(worker, "SELECT rolname FROM howdah.cluster_role"));
        if (!stale.isEmpty()) {
            links.asSystem(worker, "DROP OWNED BY " + Quote.names(stale) + " CASCADE");
            links.asSystem(worker, "DROP ROLE " + Quote.names(stale));
        }
        if (links.query(Server.CATALOG, "SELECT pg_catalog.to_regrole($1) IS NULL", ClusterRoles.GROUP)
                .getFirst()
                .flag(0)) {
            return;
        }
        String database = RoleGrants.database(links, worker);
        List<String> statements = new ArrayList<>(List.of(
                "SELECT howdah.enlist(NULL)",
                "REVOKE ALL ON DATABASE " + Quote.name(database) + " FROM " + ClusterRoles.GROUP));
        statements.addAll(texts(links.query(Server.CATALOG, ROLES)));
        statements.add(ClusterRoles.KEEP);
        statements.addAll(texts(links.query(Server.CATALOG, MEMBERS)));
        statements.addAll(texts(links.query(Server.CATALOG, ON_DATABASE, database)));
        statements.forEach(statement -> links.asSystem(worker, statement));
    }

    /** A statement of {@code pg_dump}'s, as the tokens' role can run it where a superuser is expected. */
    public static String withoutSuperuser(String sql) {
        Tokens statement = new Tokens(sql);
        if (statement.isAny(0, "set", "reset") && statement.matches(1, "session", "authorization")) {
            return statement.text(0) + " ROLE " + statement.text(3, statement.size());
        }
        return Ownership.givesAway(statement)
                ? "SELECT howdah.hand_over(%s, %s, rolname) FROM howdah.cluster_role WHERE rolname = %s"
                        .formatted(
                                Quote.literal(sql),
                                Quote.literal(
                                        Quote.array(statement.is(1, "schema") ? List.of() : Syntax.names(statement))),
                                Quote.literal(statement.name(statement.size() - 1)))
                : sql;
    }

    private static List<String> texts(List<Row> rows) {
        return Lists.transform(rows, row -> row.text(0));
    }
}
