package io.howdah.planner.route;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns constants into values that the executor can route by. */
public final class KeyValues {
    private static final Set<KeyType> HASHED_IN_JAVA = Set.of(KeyType.INTEGER, KeyType.TEXT, KeyType.UUID);

    private KeyValues() {}

    public static RoutingKeys of(ColocationGroup group, KeyFacts.Fact fact) {
        List<Expr> arrays = new ArrayList<>(fact.arrays());
        if (!fact.values().isEmpty()) {
            arrays.add(new Expr.Array(fact.values()));
        }
        Expr hash = PlanDraft.hash(new Expr.Column("k", "k", null), group.keyType());
        List<Query> arms = arrays.stream()
                .<Query>map(array -> new Query.Select(
                        List.of(hash),
                        new From.Function(Expr.of("pg_catalog.unnest(?)", array), "k", "(k)"),
                        List.of()))
                .toList();
        return new RoutingKeys(
                group,
                fact.arrays().isEmpty() ? simple(fact.values()) : null,
                SqlWriter.whole(new Query.SetOperation("UNION", arms)));
    }

    /** The family of a constant's type; null if it has none. */
    static @Nullable KeyType typeOf(Expr constant, ExpressionTypes types) {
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
    public static @Nullable List<RoutingKeys.Value> simple(List<Expr> constants) {
        List<RoutingKeys.Value> values = new ArrayList<>();
        for (Expr constant : constants) {
            RoutingKeys.Value value = simple(constant);
            if (value == null) {
                return null;
            }
            values.add(value);
        }
        return values;
    }

    private static RoutingKeys.@Nullable Value simple(Expr constant) {
        return switch (constant) {
            case Expr.Parameter parameter -> new RoutingKeys.Argument(parameter.number());
            case Expr.Text(String sql) when sql.matches("[0-9]+") -> new RoutingKeys.Constant(sql);
            case Expr.Text(String sql) when sql.equals("NULL") -> new RoutingKeys.Constant(null);
            case Expr.Cast(Expr.Text(String sql), String type)
            when sql.startsWith("'") && !type.contains("(") ->
                new RoutingKeys.Constant(sql.substring(1, sql.length() - 1).replace("''", "'"));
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
