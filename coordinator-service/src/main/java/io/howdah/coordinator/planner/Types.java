package io.howdah.coordinator.planner;

import io.howdah.coordinator.sql.Contents;
import io.howdah.coordinator.sql.Expr;
import io.howdah.coordinator.sql.From;
import io.howdah.coordinator.sql.Query;
import io.howdah.coordinator.sql.ValueType;
import io.howdah.model.KeyType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The types of expressions, asked of the catalog where no table declares them. */
final class Types {
    private final Catalog catalog;
    private final Map<Expr, Optional<ValueType>> asked = new HashMap<>();

    /** A value that must move has a type that no table can hold, or that only the catalog has. */
    static final class Unstorable extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    Types(Catalog catalog) {
        this.catalog = catalog;
    }

    Optional<ValueType> of(Expr expr, @Nullable From from) {
        if (expr instanceof Expr.Column column && column.type() != null) {
            return Optional.of(column.type());
        }
        return asked.computeIfAbsent(expr, e -> {
            Query query = new Query.Select(List.of(expr), from, List.of());
            return isSelfContained(query) ? catalog.types(query).map(List::getFirst) : Optional.empty();
        });
    }

    /** The family that a plain expression hashes in; null if there is none. */
    @Nullable
    KeyType keyType(Expr expr, Placed rows) {
        Contents contents = Contents.of(expr);
        return contents.isPlain() && !contents.returnsSet()
                ? of(Predicates.bare(expr), rows.from()).map(ValueType::keyType).orElse(null)
                : null;
    }

    /** The types of values that must move. */
    List<ValueType> toStore(List<? extends Expr> values, @Nullable From from) {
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
