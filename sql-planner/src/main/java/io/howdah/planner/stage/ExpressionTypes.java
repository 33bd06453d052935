package io.howdah.planner.stage;

import io.howdah.model.KeyType;
import io.howdah.planner.Catalog;
import io.howdah.planner.route.Predicates;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The types of expressions, asked of the catalog where no table declares them. */
public final class ExpressionTypes {
    private final Catalog catalog;
    private final Map<Expr, Optional<ValueType>> asked = new HashMap<>();

    /** A value that must move has a type that no table can hold, or that only the catalog has. */
    public static final class Unstorable extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    public ExpressionTypes(Catalog catalog) {
        this.catalog = catalog;
    }

    public Optional<ValueType> of(Expr expr, @Nullable From from) {
        if (expr instanceof Expr.Column column && column.type() != null) {
            return Optional.of(column.type());
        }
        return asked.computeIfAbsent(expr, e -> {
            Query query = new Query.Select(List.of(expr), from, List.of());
            return isSelfContained(query) ? catalog.types(query).map(List::getFirst) : Optional.empty();
        });
    }

    /** The family that a plain expression hashes in; null if there is none. */
    public @Nullable KeyType keyType(Expr expr, LocatedFrom rows) {
        Contents contents = Contents.of(expr);
        return contents.isPlain() && !contents.returnsSet()
                ? of(Predicates.bare(expr), rows.from()).map(ValueType::keyType).orElse(null)
                : null;
    }

    /** The types of values that must move. */
    public List<ValueType> toStore(List<? extends Expr> values, @Nullable From from) {
        List<Expr> unknown = values.stream()
                .filter(value -> !(value instanceof Expr.Column column && column.type() != null))
                .filter(value -> asked.getOrDefault(value, Optional.empty()).isEmpty())
                .<Expr>map(value -> value)
                .toList();
        if (!unknown.isEmpty()) {
            List<ValueType> found =
                    catalog.types(new Query.Select(unknown, from, List.of())).orElseThrow(Unstorable::new);
            for (int i = 0; i < unknown.size(); i++) {
                asked.put(unknown.get(i), Optional.of(Objects.requireNonNull(found.get(i))));
            }
        }
        return values.stream()
                .map(value ->
                        of(value, from).filter(type -> !type.isTemporary()).orElseThrow(Unstorable::new))
                .toList();
    }

    private static boolean isSelfContained(Query query) {
        return !Contents.of(query).isCorrelated();
    }
}
