package io.howdah.planner.relational;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.route.Predicates.Equality;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says for EXPLAIN which keys rows are needed by, and which they are distributed by, in the tables' own names. */
final class KeyNames {
    private static final String COMPUTED = "a computed value";

    private KeyNames() {}

    /** As in "it is on a.x = b.id, but one side is distributed by a.id and the other distributed by b.id". */
    static String ofJoin(List<Equality> equalities, LocatedFrom left, LocatedFrom right) {
        String on = equalities.stream()
                .map(e -> name(e.left(), left.from()).orElse(COMPUTED) + " = "
                        + name(e.right(), right.from()).orElse(COMPUTED))
                .collect(Collectors.joining(" and "));
        boolean onKeys = left.locus() instanceof Locus.Hashed a
                && right.locus() instanceof Locus.Hashed b
                && equalities.stream().anyMatch(e -> a.joinsOn(e.left()) && b.joinsOn(e.right()));
        return (on.isEmpty() ? "it has no equality" : "it is on " + on)
                + (onKeys
                        ? ", but the sides are in different colocation groups"
                        : ", but one side is " + placement(left) + " and the other " + placement(right));
    }

    /** As in "rows must come together by events.kind, but are distributed by events.tenant_id". */
    static String ofGroups(List<Expr> by, LocatedFrom rows) {
        String names = by.stream()
                .map(key -> name(key, rows.from()).orElse(COMPUTED))
                .distinct()
                .collect(Collectors.joining(", "));
        return (by.isEmpty() ? "all rows must come together" : "rows must come together by " + names) + ", but are "
                + placement(rows);
    }

    static String placement(LocatedFrom rows) {
        return switch (rows.locus()) {
            case Locus.OnCatalog there -> "on the catalog";
            case Locus.Replicated anywhere -> "on every server";
            case Locus.Strewn strewn -> "spread without a key";
            case Locus.Hashed hashed ->
                Stream.concat(hashed.keys().stream(), hashed.looseKeys().stream())
                        .flatMap(key -> name(key, rows.from()).stream())
                        .sorted()
                        .findFirst()
                        .map(key -> "distributed by " + key)
                        .orElse("distributed by another key");
        };
    }

    /** Follows a column down through subqueries to its table. */
    private static Optional<String> name(Expr expr, From scope) {
        if (!(Predicates.bare(expr) instanceof Expr.Column column)) {
            return Optional.empty();
        }
        return Contents.leaves(scope).stream()
                .filter(leaf -> leaf.alias().equals(column.alias()))
                .findFirst()
                .flatMap(leaf -> switch (leaf) {
                    case From.Table table -> Optional.of(table.relation().name() + "." + column.name());
                    case From.Derived derived -> inside(derived, column);
                    case From.CteReference cte -> Optional.of(cte.name() + "." + column.name());
                    case From.Function function -> Optional.empty();
                });
    }

    private static Optional<String> inside(From.Derived derived, Expr.Column column) {
        int index = derived.columns().stream().map(Expr.Column::name).toList().indexOf(column.name());
        return index >= 0 && derived.query() instanceof Query.Select select && select.from() != null
                ? name(select.outputs().get(index), select.from())
                : Optional.empty();
    }
}
