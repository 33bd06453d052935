package io.howdah.coordinator.planner;

import io.howdah.coordinator.sql.Contents;
import io.howdah.coordinator.sql.Expr;
import io.howdah.coordinator.sql.From;
import io.howdah.coordinator.sql.Query;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A FROM item whose every part is where it needs to be.
 *
 * @param filters conditions on it that no clause holds yet
 * @param implied conditions that follow from others, and so are worth applying only before a move
 */
record Placed(From from, List<Expr> filters, List<Expr> implied, Locus locus) {
    Placed(From from, Locus locus) {
        this(from, List.of(), List.of(), locus);
    }

    Set<String> aliases() {
        return Contents.aliases(from);
    }

    Placed filter(List<Expr> more) {
        return new Placed(from, concat(filters, more), implied, locus);
    }

    Placed imply(List<Expr> more) {
        return new Placed(from, filters, concat(implied, more), locus);
    }

    Placed at(Locus other) {
        return new Placed(from, filters, implied, other);
    }

    Query.Select select(List<? extends Expr> outputs) {
        return new Query.Select(outputs, from, filters);
    }

    static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        return Stream.<T>concat(first.stream(), second.stream()).toList();
    }
}
