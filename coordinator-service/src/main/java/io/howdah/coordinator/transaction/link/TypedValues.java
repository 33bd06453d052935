package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Oids;
import io.howdah.model.Quote;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a statement's parameters, as text.
 *
 * @param types the catalog's OID for each, or 0 to have it inferred
 */
public record TypedValues(List<@Nullable String> texts, List<Integer> types) {
    public static final TypedValues NONE = new TypedValues(List.of(), List.of());

    public TaskSql forCatalog(String sql) {
        return TaskSql.of(sql, texts).typed(types);
    }

    /** With constants for the parameters, for a statement that cannot be prepared. */
    public TaskSql writtenInto(Tokens statement, Links links) {
        return TaskSql.of(
                Syntax.withParameters(statement, place -> {
                    int type = types.get(place);
                    String name = type == 0
                            ? "unknown"
                            : links.query(
                                            Server.CATALOG,
                                            "SELECT pg_catalog.format_type($1::oid, -1)",
                                            Integer.toUnsignedString(type))
                                    .getFirst()
                                    .text(0);
                    return "(" + Quote.literal(texts.get(place)) + "::" + name + ")";
                }),
                List.of());
    }

    /** There, a user's type has another OID. */
    public TaskSql forWorker(String sql) {
        return TaskSql.of(sql, texts)
                .typed(types.stream()
                        .map(type -> Integer.compareUnsigned(type, Oids.FIRST_USER) < 0 ? type : 0)
                        .toList());
    }
}
