package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.LinkedHashSet;
import java.util.Set;

/** The tables that a TRUNCATE, a DROP TABLE or an ALTER TABLE acts on. */
public final class NamedTables {
    private static final String WITH_DESCENDANTS = """
            WITH RECURSIVE tree (oid, depth) AS (
                SELECT pg_catalog.to_regclass($1)::oid, 0
                UNION ALL SELECT inhrelid, depth + 1 FROM tree JOIN pg_catalog.pg_inherits ON inhparent = oid AND $2::boolean)
            SELECT oid::regclass FROM tree WHERE oid IS NOT NULL ORDER BY depth, tree.oid
            """;

    private static final String REFERRING = """
            SELECT DISTINCT conrelid::regclass FROM pg_catalog.pg_constraint
            WHERE contype = 'f' AND confrelid = ANY ($1::text[]::regclass[]) ORDER BY 1
            """;

    private NamedTables() {}

    /** Their names as SQL spells them, in PostgreSQL's order. */
    public static Set<String> of(Links links, Tokens statement) {
        Set<String> names = new LinkedHashSet<>();
        int first = Syntax.after(statement, Syntax.after(statement, 1, "table"), "if", "exists");
        for (Tokens.Range item : statement.split(first, statement.size())) {
            int name = Syntax.after(statement, Syntax.after(statement, item.from(), "only"), "(");
            if (statement.isName(name) && (item.from() == first || !statement.is(0, "alter"))) {
                add(
                        links,
                        names,
                        WITH_DESCENDANTS,
                        Syntax.name(statement, name),
                        Boolean.toString(name == item.from()));
            }
        }
        boolean cascades = statement.is(0, "truncate") && statement.is(statement.size() - 1, "cascade");
        for (int before = 0; cascades && names.size() > before; ) {
            before = names.size();
            add(links, names, REFERRING, Quote.array(names));
        }
        return names;
    }

    private static void add(Links links, Set<String> names, String query, String... parameters) {
        links.query(Server.CATALOG, query, parameters).forEach(row -> names.add(row.text(0)));
    }
}
