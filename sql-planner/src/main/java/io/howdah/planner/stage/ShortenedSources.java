package io.howdah.planner.stage;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.ValueType;
import java.util.List;

/**
 * Questions about stored rows write out the query that made them, once for each use. In a chain of common table
 * expressions that text doubles at each link, so a long one gives way to a query with the same types and size.
 */
public final class ShortenedSources {
    private static final int MOST_BLOCKS = 32;

    private ShortenedSources() {}

    /** @param stored a subquery whose stage has been built */
    public static LocatedFrom ifLong(LocatedFrom stored, PlanDraft planning) {
        From.Moved input = (From.Moved) stored.from();
        if (blocks(input.source()) <= MOST_BLOCKS) {
            return stored;
        }
        From.Derived source = (From.Derived) Contents.leaves(input).getFirst();
        List<Expr> values = planning.types.toStore(source.columns(), source).stream()
                .map(ShortenedSources::valueOf)
                .toList();
        Expr rows = new Expr.Text("pg_catalog.generate_series(1, " + (long) planning.sizes.rows(stored) + ")");
        Query standIn =
                new Query.Select(values, new From.Function(rows, planning.aliases.fresh("rows"), ""), List.of());
        return new LocatedFrom(new From.Moved(input.id(), source.with(standIn), List.of()), stored.locus());
    }

    private static int blocks(From from) {
        Contents contents = Contents.of(from);
        return contents.blocks().size()
                + contents.moved().stream()
                        .mapToInt(moved -> blocks(moved.source()))
                        .sum();
    }

    /** A subquery, so that PostgreSQL does not estimate with the NULL. */
    private static Expr valueOf(ValueType type) {
        return new Expr.Text("(SELECT NULL::" + (type.domain().isEmpty() ? type.sql() : type.domain())
                + (type.collation().isEmpty() ? "" : " COLLATE " + type.collation()) + ")");
    }
}
