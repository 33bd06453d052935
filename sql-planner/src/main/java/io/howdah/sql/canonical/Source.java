package io.howdah.sql.canonical;

import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Schema;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One text of canonical SQL, and what the whole statement shares. A view's definition is another source.
 *
 * @param respelled whether it is the user's own statement, in which {@code Respelling} has marked what would be ambiguous
 * @param rights the {@link Access#rights} of the relations that it names
 * @param subqueries where each that has been parsed stands
 */
record Source(
        Tokens tokens,
        Schema schema,
        Aliases aliases,
        boolean respelled,
        String rights,
        Map<Query, Tokens.Range> subqueries) {
    Source(String sql, Schema schema, Aliases aliases, boolean respelled) {
        this(Tokens.caseSensitive(sql), schema, aliases, respelled, "", new IdentityHashMap<>());
    }

    Source of(String sql) {
        return new Source(sql, schema, aliases, false);
    }

    Source definitionOf(Relation view) {
        String own = Objects.requireNonNull(view.view()).rights();
        return new Source(
                Tokens.caseSensitive(schema.definition(view)), schema, aliases, false, own, new IdentityHashMap<>());
    }

    /** The relation whose name, with or without a schema, is between these places. */
    Relation relation(int from, int to) {
        return schema.relation(to > from + 1 ? tokens.name(from) : "", tokens.name(to - 1), rights);
    }

    /** A subquery gets new aliases each time that it is parsed. With its text in its place, two copies are equal. */
    Expr spelled(Expr expr) {
        return new Rewriter() {
            @Override
            public Query query(Query query) {
                Tokens.Range place = subqueries.get(query);
                return place == null ? query : new Query.Values(List.of(List.of(new Expr.Text(words(place)))));
            }
        }.expr(expr);
    }

    /** The tokens without brackets around them all, or layout. */
    String words(Tokens.Range range) {
        int from = range.from();
        if (tokens.is(from, "(") && tokens.skip(from) == range.to()) {
            return words(new Tokens.Range(from + 1, range.to() - 1));
        }
        return IntStream.range(from, range.to()).mapToObj(tokens::text).collect(Collectors.joining(" "));
    }

    /** The earliest of these keyword sequences outside brackets, or {@code to}. Words are separated by spaces. */
    int first(int from, int to, String... sequences) {
        int first = to;
        for (String sequence : sequences) {
            first = tokens.find(from, first, sequence.split(" "));
        }
        return first;
    }

    /** Whether the bracket at this place holds a query. */
    boolean opensQuery(int at) {
        return tokens.is(at, "(")
                && (tokens.isAny(at + 1, "SELECT", "WITH", "VALUES")
                        || (tokens.isAny(tokens.skip(at + 1), "UNION", "INTERSECT", "EXCEPT") && opensQuery(at + 1)));
    }

    /** The items inside the bracket at this place. */
    List<Tokens.Range> inside(int at) {
        return tokens.split(at + 1, tokens.skip(at) - 1);
    }

    /** The first word of each item inside the bracket at this place, if there is one. */
    List<String> names(int at) {
        return tokens.is(at, "(")
                ? inside(at).stream().map(item -> tokens.name(item.from())).toList()
                : List.of();
    }

    SqlError unknownSyntax(int at) {
        return SqlError.unsupported(
                "this syntax is not supported on distributed tables: "
                        + tokens.text(at, Math.min(at + 8, tokens.size())),
                "Write this part of the statement another way.");
    }
}
