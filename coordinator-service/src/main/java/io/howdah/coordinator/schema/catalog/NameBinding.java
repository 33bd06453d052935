package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.stream.IntStream;

/**
 * All that PostgreSQL can have looked at to bind one statement's names, under one session's settings. Where the stamps are
 * the same, it gives the statement the same canonical SQL and the same result's types.
 *
 * @param names the statement's identifiers, as an array's text
 * @param ofRelations a stamp of the relations and types that have one of those names
 * @param ofTheRest a stamp of the schemas, functions, operators, casts and types
 */
public record NameBinding(String names, String ofRelations, String ofTheRest) {
    private static final String RELATIONS =
            "SELECT howdah.relations_stamp(pg_catalog.current_schemas(true), $1::pg_catalog.name[])";

    /** The transaction must be at the version that the facts are of, as the caller checks afterwards. */
    public static NameBinding of(Links links, Tokens statement, SchemaFacts known, SchemaFacts learned) {
        return read(links, Quote.array(Syntax.names(statement)), known, learned);
    }

    /** Whether a statement may name something other than by an identifier, as in {@code 't'::regclass}. */
    public static boolean hasHiddenNames(Tokens statement, Tokens canonical) {
        // A user's type may have such a field.
        return Syntax.hasEscapedName(statement)
                || IntStream.range(0, canonical.size())
                        .anyMatch(i -> canonical.isString(i)
                                && canonical.is(i + 1, "::")
                                && (canonical.text(i + 2).startsWith("reg") || canonical.is(i + 3, ".")));
    }

    public boolean holds(Links links, SchemaFacts known, SchemaFacts learned) {
        return equals(read(links, names, known, learned));
    }

    private static NameBinding read(Links links, String names, SchemaFacts known, SchemaFacts learned) {
        Object rest = known.answers.get("stamp");
        if (rest == null) {
            rest = links.query(Server.CATALOG, "SELECT howdah.definitions_stamp()")
                    .getFirst()
                    .text(0);
            learned.answers.put("stamp", rest);
        }

        return new NameBinding(
                names, links.query(Server.CATALOG, RELATIONS, names).getFirst().text(0), (String) rest);
    }
}
