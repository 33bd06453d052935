package io.howdah.coordinator.planner;

import io.howdah.coordinator.plan.Keys;
import io.howdah.coordinator.sql.Expr;
import io.howdah.coordinator.sql.From;
import io.howdah.coordinator.sql.Query;
import io.howdah.coordinator.sql.SqlWriter;
import io.howdah.coordinator.sql.ValueType;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns constants into values that the executor can route by. */
final class KeyValues {
    private static final Set<KeyType> HASHED_IN_JAVA = Set.of(KeyType.INTEGER, KeyType.TEXT, KeyType.UUID);

    private KeyValues() {}

    static Keys of(ColocationGroup group, KeyFacts.Fact fact) {
        List<Expr> arrays = new ArrayList<>(fact.arrays());
        if (!fact.values().isEmpty()) {
            arrays.add(new Expr.Array(fact.values()));
        }
        Expr hash = Planning.hash(new Expr.Column("k", "k", null), group.keyType());
        List<Query> arms = arrays.stream()
                .<Query>map(array -> new Query.Select(
                        List.of(hash),
                        new From.Function(Expr.of("pg_catalog.unnest(?)", array), "k", "(k)"),
                        List.of()))
                .toList();
        return new Keys(
                group,
                fact.arrays().isEmpty() ? simple(fact.values()) : null,
                SqlWriter.whole(new Query.SetOperation("UNION", arms)));
    }

    /** The family of a constant's type; null if it has none. */
    static @Nullable KeyType typeOf(Expr constant, Types types) {
        KeyType declared = declared(constant);
        if (declared != null && HASHED_IN_JAVA.contains(declared) && simple(constant) != null) {
            return declared;
        }
        // Casts of one plain literal or another have one type, so one question serves a whole list.
        Expr sample = constant instanceof Expr.Cast(Expr.Text literal, String type)
                ? new Expr.Cast(Expr.Text.NULL, type)
                : constant;
        boolean untyped = sample instanceof Expr.Text(String sql) && !Character.isDigit(sql.charAt(0));
        return untyped ? null : types.of(sample, null).map(ValueType::keyType).orElse(null);
    }

    /** Null unless each is a bare constant or parameter. */
    static @Nullable List<Keys.Value> simple(List<Expr> constants) {
        List<Keys.Value> values = new ArrayList<>();
        for (Expr constant : constants) {
            Keys.Value value = simple(constant);
            if (value == null) {
                return null;
            }
            values.add(value);
        }
        return values;
    }

    private static Keys.@Nullable Value simple(Expr constant) {
        return switch (constant) {
            case Expr.Parameter parameter -> new Keys.Argument(parameter.number());
            case Expr.Text(String sql) when sql.matches("[0-9]+") -> new Keys.Constant(sql);
            case Expr.Text(String sql) when sql.equals("NULL") -> new Keys.Constant(null);
            case Expr.Cast(Expr.Text(String sql), String type)
            when sql.startsWith("'") && !type.contains("(") ->
                new Keys.Constant(sql.substring(1, sql.length() - 1).replace("''", "'"));
            case Expr.Cast(Expr value, String type)
            when value.equals(Expr.Text.NULL) || KeyType.of(type, false).equals(declared(value)) -> simple(value);
            default -> null;
        };
    }

    private static @Nullable KeyType declared(Expr constant) {
        return switch (constant) {
            case Expr.Parameter parameter -> KeyType.of(parameter.type(), false);
            case Expr.Cast cast -> KeyType.of(cast.type(), false);
            case Expr.Text(String sql) when sql.matches("[0-9]{1,18}") -> KeyType.INTEGER;
            default -> null;
        };
    }
}
