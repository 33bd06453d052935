package io.howdah.planner.stage;

import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A FROM item whose every part is where it needs to be.
 *
 * @param filters conditions on it that no clause holds yet
 * @param implied conditions that follow from others, and so are worth applying only before a move
 */
public record LocatedFrom(From from, List<Expr> filters, List<Expr> implied, Locus locus) {
    public LocatedFrom(From from, Locus locus) {
        this(from, List.of(), List.of(), locus);
    }

    public Set<String> aliases() {
        return Contents.aliases(from);
    }

    public LocatedFrom filter(List<Expr> more) {
        return new LocatedFrom(from, concat(filters, more), implied, locus);
    }

    public LocatedFrom imply(List<Expr> more) {
        return new LocatedFrom(from, filters, concat(implied, more), locus);
    }

    LocatedFrom at(Locus other) {
        return new LocatedFrom(from, filters, implied, other);
    }

    public Query.Select select(List<? extends Expr> outputs) {
        return new Query.Select(outputs, from, filters);
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        return Stream.<T>concat(first.stream(), second.stream()).toList();
    }
}
