package io.howdah.coordinator.schema.role;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.ddl.SchemaChange;
import io.howdah.coordinator.schema.foreign.UserMappings;
import io.howdah.coordinator.schema.placement.HiddenSchema;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Gives objects to another role, or drops all that a role has. */
public final class Ownership {
    private static final String CLOSED = """
            SELECT howdah.closed_schemas(
                CASE WHEN $3 THEN ARRAY(SELECT nspname FROM pg_catalog.pg_namespace) ELSE $1::name[] || pg_catalog.current_schemas(false) END, $2)
            """;

    private final Transaction transaction;
    private final Links links;
    private final Tokens statement;
    private final ClusterRoles roles;

    Ownership(Transaction transaction, Tokens statement) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.statement = statement;
        this.roles = new ClusterRoles(links);
    }

    /** Runs DDL. As a superuser may, the admin token can give objects to a role that could not have created them. */
    public static <T> T around(Transaction transaction, Tokens statement, Supplier<T> work) {
        Links links = transaction.links();
        int last = statement.size() - 1;
        boolean all = statement.is(0, "reassign");
        String closed = links.session().isAdmin() && (all || givesAway(statement)) && statement.isName(last)
                ? links.query(
                                Server.CATALOG,
                                CLOSED,
                                Quote.array(Syntax.names(statement)),
                                statement.name(last),
                                Boolean.toString(all))
                        .getFirst()
                        .nullable(0)
                : null;
        if (closed == null) {
            return work.get();
        }
        transaction.schema().change();
        links.asSystem(Server.CATALOG, "SELECT FROM howdah.schema_version FOR UPDATE");
        links.everywhereAsSystem(List.of("GRANT CREATE ON SCHEMA " + closed + " TO " + statement.text(last)));
        T result = work.get();
        // The statement may have made the role a schema's owner.
        String own = "SELECT pg_catalog.string_agg(pg_catalog.quote_ident(nspname), ', ') FROM pg_catalog.pg_namespace"
                + " WHERE nspname = ANY ($1::name[]) AND pg_catalog.pg_get_userbyid(nspowner) <> $2";
        Optional.ofNullable(links.query(
                                Server.CATALOG,
                                own,
                                Quote.array(Syntax.names(new Tokens(closed))),
                                statement.name(last))
                        .getFirst()
                        .nullable(0))
                .ifPresent(schemas -> links.everywhereAsSystem(
                        List.of("REVOKE CREATE ON SCHEMA " + schemas + " FROM " + statement.text(last))));
        return result;
    }

    /** Whether it is ALTER, and ends in OWNER TO and a role. */
    public static boolean givesAway(Tokens statement) {
        return statement.is(0, "alter") && statement.matches(statement.size() - 3, "owner", "to");
    }

    /** REASSIGN OWNED and DROP OWNED. */
    void ofAll() {
        links.call(Server.CATALOG, List.of(Op.describe(statement.sql(), List.of())));
        boolean drops = statement.is(0, "drop");
        List<String> owners = roles.listed(statement, 3, statement.find(3, statement.size(), "to"));
        owners.stream()
                .filter(owner -> drops || !owner.equals(links.session().tokensRole()))
                .forEach(owner -> roles.require(owner, statement.sql()));
        roles.dropDeputies(owners);
        SchemaChange change = new SchemaChange(transaction, statement);
        links.execute(Server.CATALOG, statement.sql());
        UserMappings.dropOwned(links, drops ? owners : List.of());
        change.finish(List.of(statement.sql()), () -> {
            if (drops && links.session().isAdmin()) {
                roles.everywhere(server -> "REVOKE ALL ON DATABASE " + Quote.name(RoleGrants.database(links, server))
                        + " FROM " + Quote.names(owners) + " CASCADE");
            }
            links.everywhereAsSystem(List.of(ClusterRoles.KEEP));
            HiddenSchema.KEYS.keep(links);
            HiddenSchema.VIEWS.keep(links);
        });
    }
}
