package io.howdah.coordinator.schema.role;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.lexer.Words;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The roles that were created through Howdah, as one statement that changes them sees them. The system role stands in for a
 * superuser: it makes each on every server, and runs the admin token's statements on them.
 */
final class ClusterRoles {
    static final String GROUP = "howdah_roles";
    static final String KEEP = "SELECT howdah.keep_roles()";

    private final Links links;
    private final SessionState session;

    ClusterRoles(Links links) {
        this.links = links;
        this.session = links.session();
    }

    boolean exists(String name) {
        return !links.query(Server.CATALOG, "SELECT FROM howdah.cluster_role WHERE rolname = $1", name)
                .isEmpty();
    }

    /** The role that a token names, which may be a keyword such as CURRENT_USER. */
    String named(Tokens statement, int at) {
        if (statement.isAny(at, "current_user", "current_role")) {
            return session.currentRole();
        }
        return statement.is(at, "session_user") ? session.loginRole() : new Words(statement, at).name();
    }

    List<String> listed(Tokens statement, int from, int to) {
        return statement.split(from, to).stream()
                .map(item -> named(statement, item.from()))
                .toList();
    }

    /** The statement as the system role must run it, to mean the same. */
    String spelledOut(Tokens statement, int to) {
        return IntStream.range(0, to)
                .mapToObj(i -> statement.isAny(i, "current_user", "current_role", "session_user")
                        ? Quote.name(named(statement, i))
                        : statement.text(i))
                .collect(Collectors.joining(" "));
    }

    /** Fails with PostgreSQL's own error unless the user may run the statement. The admin token may run any. */
    void requireAllowed(String statement) {
        if (!session.isAdmin()) {
            tryOut(statement);
        }
    }

    /** Fails unless the role is one of the cluster's: with the statement's own error, if it has one. */
    void require(String name, String statement) {
        if (!exists(name)) {
            tryOut(statement);
            throw notOurs(name);
        }
    }

    static SqlError notOurs(String name) {
        return new SqlError(
                SqlState.INSUFFICIENT_PRIVILEGE,
                "role \"" + name + "\" was not created through Howdah, and cannot be changed here");
    }

    private void tryOut(String statement) {
        try {
            links.inspect(() -> links.call(Server.CATALOG, List.of(Op.execute(statement))));
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
    }

    /** Comes before the first change on a server that an earlier release has prepared. */
    void requireServersReady() {
        String sql =
                "SELECT rolcreaterole, rolname FROM pg_catalog.pg_roles JOIN pg_catalog.pg_namespace ON nspowner = pg_roles.oid WHERE nspname = 'howdah'";
        for (Server server : servers()) {
            Row system = links.query(server, sql).getFirst();
            if (!system.flag(0)) {
                throw new SqlError(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied to create role")
                        .withHint("Run prepare-server.sql again on every server, or ALTER ROLE " + system.text(1)
                                + " CREATEROLE.")
                        .on(links.cluster().name(server));
            }
        }
    }

    List<Server> servers() {
        return Lists.asList(Server.CATALOG, links.workers().toArray(Server[]::new));
    }

    /** Runs a statement on every server: as the system role for the admin token, and otherwise as the user. */
    void everywhere(Function<Server, String> statement) {
        for (Server server : servers()) {
            on(server, statement.apply(server));
        }
    }

    void on(Server server, String statement) {
        if (session.isAdmin()) {
            links.asSystem(server, statement);
        } else {
            links.declare(server, ServerEffects.WRITES);
            links.execute(server, statement);
        }
    }

    /** Frees these roles of the functions that Howdah has given them, until {@link #KEEP} runs. */
    void dropDeputies(Collection<String> names) {
        links.everywhereAsSystem(List.of("SELECT howdah.drop_deputies(" + Quote.literal(Quote.array(names)) + ")"));
    }
}
