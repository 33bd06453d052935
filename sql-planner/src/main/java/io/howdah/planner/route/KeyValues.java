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
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns constants into values that the executor can route by. */
public final class KeyValues {
    private static final Set<KeyType> HASHED_IN_JAVA = Set.of(
            KeyType.INTEGER,
            KeyType.TEXT,
            KeyType.UUID,
            KeyType.NUMERIC,
            KeyType.DATE,
            KeyType.TIMESTAMP,
            KeyType.TIMESTAMPTZ);

    private KeyValues() {}

    public static RoutingKeys of(ColocationGroup group, KeyFacts.Fact fact) {
        List<Expr> arrays = new ArrayList<>(fact.arrays());
        if (!fact.values().isEmpty()) {
            arrays.add(new Expr.Array(fact.values()));
        }
        Expr hash = PlanDraft.hash(new Expr.Column("k", "k", null), group.keyType());
        List<Query> arms = new ArrayList<>(arrays.stream()
                .<Query>map(array -> new Query.Select(
                        List.of(hash),
                        new From.Function(Expr.of("pg_catalog.unnest(?)", array), "k", "(k)"),
                        List.of()))
                .toList());
        List<Expr> unless = Objects.requireNonNullElse(fact.unless(), List.of());
        unless.forEach(condition -> arms.add(new Query.Select(List.of(Expr.Text.NULL), null, List.of(condition))));
        List<RoutingKeys.@Nullable Key> keys = new ArrayList<>();
        fact.values().forEach(value -> keys.add(key(value, fact.type(), false)));
        fact.arrays().forEach(array -> keys.add(key(array, fact.type(), true)));
        List<RoutingKeys.Key> known = keys.stream().filter(Objects::nonNull).toList();
        return new RoutingKeys(
                group,
                known.size() == keys.size() && unless.isEmpty() ? known : null,
                SqlWriter.whole(new Query.SetOperation("UNION", arms)),
                fact.isOfPolicy());
    }

    /** The family of a constant array's elements; null if they have none. */
    static @Nullable KeyType typeOfElements(Expr array, ExpressionTypes types) {
        KeyType declared = declared(array, true);
        return declared != null && HASHED_IN_JAVA.contains(declared) && key(array, declared, true) != null
                ? declared
                : types.of(Expr.of("(?)[1]", array), null)
                        .map(ValueType::keyType)
                        .orElse(null);
    }

    /** The family of a constant's type; null if it has none. */
    static @Nullable KeyType typeOf(Expr constant, ExpressionTypes types) {
        KeyType declared = declared(constant, false);
        if (declared != null && HASHED_IN_JAVA.contains(declared) && key(constant, declared, false) != null) {
            return declared;
        }
        // Casts of one plain literal or another have one type, so one question serves a whole list.
        Expr sample = constant instanceof Expr.Cast(Expr.Text literal, String type)
                ? new Expr.Cast(Expr.Text.NULL, type)
                : constant;
        boolean untyped = sample instanceof Expr.Text(String sql) && !Character.isDigit(sql.charAt(0));
        return untyped ? null : types.of(sample, null).map(ValueType::keyType).orElse(null);
    }

    /** Null unless each of these integers is a bare constant or parameter. */
    public static @Nullable List<RoutingKeys.Value> simple(List<Expr> constants) {
        List<RoutingKeys.Value> values = new ArrayList<>();
        for (Expr constant : constants) {
            RoutingKeys.Key key = key(constant, KeyType.INTEGER, false);
            if (key == null) {
                return null;
            }
            values.add(key.value());
        }
        return values;
    }

    /** The text that, read as a value of the family, is this constant of it; null if only PostgreSQL can tell. */
    private static RoutingKeys.@Nullable Key key(Expr constant, KeyType family, boolean array) {
        KeyType declared = declared(constant, array);
        // The catalog has said of an enum that it is one, which its name does not show.
        boolean fits = family.equals(declared)
                || family.equals(KeyType.ENUM)
                || (family.equals(KeyType.NUMERIC) && KeyType.INTEGER.equals(declared));
        RoutingKeys.Value value = switch (constant) {
            case Expr.Text text when text.equals(Expr.Text.NULL) -> new RoutingKeys.Constant(null);
            case Expr.Cast cast when cast.value().equals(Expr.Text.NULL) -> new RoutingKeys.Constant(null);
            case Expr.Parameter parameter when fits -> new RoutingKeys.Argument(parameter.number());
            case Expr.Text(String sql) when fits && declared != null -> new RoutingKeys.Constant(sql);
            case Expr.Cast(Expr.Text(String sql), String type)
            when fits && sql.startsWith("'") && !type.contains("(") ->
                new RoutingKeys.Constant(sql.substring(1, sql.length() - 1).replace("''", "'"));
            case Expr.Cast(Expr text, String type) when fits && !type.contains("(") -> setting(text);
            default -> family.equals(KeyType.TEXT) && !array ? setting(constant) : null;
        };
        if (value != null) {
            return new RoutingKeys.Key(value, array, KeyType.ANY_ROOM);
        }
        // A cast to an integer may round, so what it casts must be one too.
        if (constant instanceof Expr.Cast(Expr inner, String type)
                && fits
                && declared != null
                && HASHED_IN_JAVA.contains(declared)) {
            RoutingKeys.Key key = key(inner, declared, array);
            return key == null
                    ? null
                    : new RoutingKeys.Key(key.value(), array, Math.min(key.room(), KeyType.room(type)));
        }
        return null;
    }

    /** An empty setting that NULLIF makes a NULL matches no row, on whichever worker. */
    private static RoutingKeys.@Nullable Value setting(Expr text) {
        Expr read = text instanceof Expr.Call call
                        && call.is("NULLIF")
                        && call.arguments().getLast().equals(new Expr.Cast(new Expr.Text("''"), "text"))
                ? call.arguments().getFirst()
                : text;
        return SettingCalls.settingOf(read).map(RoutingKeys.Setting::new).orElse(null);
    }

    /** The family that a constant, or each of its elements, is written with. */
    private static @Nullable KeyType declared(Expr constant, boolean array) {
        String type = switch (constant) {
            case Expr.Parameter parameter -> parameter.type();
            case Expr.Cast cast -> KeyType.withoutModifier(cast.type());
            case Expr.Text(String sql) when sql.matches("[0-9]{1,18}") -> "bigint";
            case Expr.Text(String sql) when sql.matches("[0-9]+[.][0-9]+") -> "numeric";
            default -> "";
        };
        return type.isEmpty() || type.endsWith("[]") != array
                ? null
                : KeyType.of(array ? type.substring(0, type.length() - 2) : type, false);
    }
}
