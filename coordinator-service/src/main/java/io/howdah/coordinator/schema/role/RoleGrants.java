package io.howdah.coordinator.schema.role;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** GRANT and REVOKE of roles, and of privileges on the database. */
final class RoleGrants {
    private final Links links;
    private final Tokens statement;
    private final ClusterRoles roles;

    /** Where TO or FROM stands. */
    private final int to;

    RoleGrants(Links links, Tokens statement) {
        this.links = links;
        this.statement = statement;
        this.roles = new ClusterRoles(links);
        this.to = statement.find(0, statement.size(), statement.is(0, "grant") ? "to" : "from");
    }

    void run() {
        links.call(Server.CATALOG, List.of(Op.describe(statement.sql(), List.of())));
        int on = statement.find(0, to, "on");
        List<String> grantees = roles.listed(statement, Syntax.after(statement, to + 1, "group"), endOfGrantees());
        for (String grantee : grantees) {
            boolean isTokens = grantee.equals(links.session().tokensRole());
            if (isTokens ? on < to && statement.is(0, "revoke") : grantee.startsWith("howdah_")) {
                throw ClusterRoles.notOurs(grantee);
            }
        }
        if (on < to) {
            onDatabase(on + 2);
            return;
        }
        int first = statement.matches(2, "option", "for") ? 4 : 1;
        roles.listed(statement, first, to).forEach(role -> roles.require(role, statement.sql()));
        String sql = spelledOut();
        roles.everywhere(server -> sql);
        links.everywhereAsSystem(List.of(ClusterRoles.KEEP));
    }

    private int endOfGrantees() {
        int end = statement.find(to, statement.size(), "with");
        return statement.find(to, end, "granted", "by");
    }

    /** A dump names the superuser as a grantor, whose place the system role takes. */
    private String spelledOut() {
        int by = statement.find(to, statement.size(), "granted", "by");
        boolean bySuperuser =
                by < statement.size() && links.session().isAdmin() && isOutsider(roles.named(statement, by + 2));
        return bySuperuser
                ? roles.spelledOut(statement, by) + " " + statement.text(by + 3, statement.size())
                : roles.spelledOut(statement, statement.size());
    }

    private boolean isOutsider(String role) {
        links.query(Server.CATALOG, "SELECT $1::pg_catalog.regrole", Quote.name(role));
        return !roles.exists(role);
    }

    /** Other logins on a server are not the cluster's, so PUBLIC means its roles. */
    private void onDatabase(int name) {
        String own = database(links, Server.CATALOG);
        if (name + 1 != to || !statement.name(name).equals(own)) {
            throw new SqlError("3D000", "database \"" + statement.name(to - 1) + "\" does not exist")
                    .withHint("The cluster's database is \"" + own + "\".");
        }
        roles.requireServersReady();
        links.everywhereAsSystem(List.of("SELECT howdah.enlist(NULL)"));
        Tokens spelled = new Tokens(spelledOut());
        String grantees = IntStream.range(to, spelled.size())
                .mapToObj(i ->
                        spelled.isName(i) && spelled.name(i).equals("public") ? ClusterRoles.GROUP : spelled.text(i))
                .collect(Collectors.joining(" "));
        roles.everywhere(server -> spelled.text(0, name) + " " + Quote.name(database(links, server)) + " " + grantees);
    }

    static String database(Links links, Server server) {
        return links.query(server, "SELECT pg_catalog.current_database()")
                .getFirst()
                .text(0);
    }
}
