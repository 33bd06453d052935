package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.sql.tree.Relation;
import java.util.List;

/** A schema of tables that Howdah keeps for users' relations, and gives to their owners. It is made when it is first needed. */
public record HiddenSchema(String name) {
    public static final HiddenSchema KEYS = new HiddenSchema(GlobalIndex.SCHEMA);
    public static final HiddenSchema VIEWS = new HiddenSchema(Relation.VIEWS_SCHEMA);

    public void create(Links links) {
        if (!exists(links)) {
            takeTurn(links);
            links.everywhereAsSystem(List.of(
                    "CREATE SCHEMA IF NOT EXISTS " + name + " AUTHORIZATION "
                            + Quote.name(links.session().tokensRole()),
                    "GRANT USAGE ON SCHEMA " + name + " TO PUBLIC"));
        }
    }

    /** Comes after REASSIGN OWNED. Whoever owns the schema could drop its tables. */
    public void keep(Links links) {
        if (exists(links)) {
            links.everywhereAsSystem(List.of("ALTER SCHEMA " + name + " OWNER TO "
                    + Quote.name(links.session().tokensRole())));
        }
    }

    public void handOver(Links links, String table, String owner) {
        opening(
                links,
                owner,
                () -> links.everywhereAsSystem(
                        List.of("ALTER TABLE " + Quote.name(name, table) + " OWNER TO " + Quote.name(owner))));
    }

    /** Runs work for which a role needs CREATE on the schema. */
    public void opening(Links links, String role, Runnable work) {
        if (role.equals(links.session().tokensRole())) {
            work.run();
            return;
        }
        takeTurn(links);
        links.everywhereAsSystem(List.of("GRANT CREATE ON SCHEMA " + name + " TO " + Quote.name(role)));
        work.run();
        links.everywhereAsSystem(List.of("REVOKE CREATE ON SCHEMA " + name + " FROM " + Quote.name(role)));
    }

    private boolean exists(Links links) {
        return links.query(Server.CATALOG, "SELECT pg_catalog.to_regnamespace($1) IS NOT NULL", name)
                .getFirst()
                .flag(0);
    }

    /** Of two transactions that create the schema or change its privileges, one would fail. */
    private static void takeTurn(Links links) {
        links.asSystem(Server.CATALOG, "SELECT FROM howdah.schema_version FOR UPDATE");
    }
}
