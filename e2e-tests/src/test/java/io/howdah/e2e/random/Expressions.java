package io.howdah.e2e.random;

import io.howdah.e2e.random.Value.Type;
import java.util.List;

/** Random expressions, none of which can fail or depend on the order of rows. */
final class Expressions {
    private final Dice dice;
    private final Queries queries;

    Expressions(Dice dice, Queries queries) {
        this.dice = dice;
        this.queries = queries;
    }

    Type type() {
        return dice.percent(75) ? Type.INTEGER : dice.percent(65) ? Type.TEXT : Type.NUMERIC;
    }

    Value constant(Type type) {
        int number = dice.below(12);
        return new Value(
                switch (type) {
                    case INTEGER -> dice.percent(3) ? "NULL::int" : number + (dice.percent(10) ? "::bigint" : "");
                    case NUMERIC -> number / 2 + (number % 2 == 0 ? ".0" : ".5");
                    case TEXT -> "'s" + number + "'::text";
                },
                type);
    }

    /** A key more often than not. Without a column of this type it is a constant that GROUP BY cannot take for a number. */
    Value column(List<Value> columns, Type type) {
        List<Value> fitting = columns.stream().filter(c -> c.type() == type).toList();
        List<Value> keys = fitting.stream().filter(Value::key).toList();
        if (fitting.isEmpty()) {
            return new Value("coalesce(" + constant(type) + ")", type);
        }
        return dice.pick(!keys.isEmpty() && dice.percent(55) ? keys : fitting);
    }

    /** A column, or sometimes an expression that is not NULL where the column is. */
    Value simple(List<Value> columns, Type type) {
        Value column = column(columns, type);
        if (dice.percent(85)) {
            return column;
        }
        String sql = switch (dice.below(4)) {
            case 0 -> "coalesce(" + column + ", " + constant(type) + ")";
            case 1 -> "coalesce(" + column + ", " + column(columns, type) + ")";
            case 2 -> "nullif(" + column + ", " + constant(type) + ")";
            default ->
                switch (type) {
                    case INTEGER ->
                        dice.pick("(%s + 1)", "(%s %% 3)", "%s::bigint").formatted(column);
                    case NUMERIC -> "(" + column + " + 0.5)";
                    case TEXT -> dice.pick("left(%s, 2)", "%s::varchar").formatted(column);
                };
        };
        return new Value(sql, type);
    }

    Value value(Scope scope, Type type) {
        int choice = dice.below(100);
        if (choice < 7 && scope.depth() > 0) {
            return new Value("(" + queries.scalar(subquery(scope), type) + ")", type);
        }
        if (choice >= 7 && choice < 11) {
            return new Value(
                    "CASE WHEN " + condition(scope) + " THEN " + simple(scope.own(), type) + " ELSE " + constant(type)
                            + " END",
                    type);
        }
        return simple(choice >= 95 && !scope.outer().isEmpty() ? scope.outer() : scope.own(), type);
    }

    String equality(List<Value> left, List<Value> right) {
        Type first = type();
        Type second = first != Type.TEXT && dice.percent(4) ? Type.NUMERIC : first;
        // A full join needs a column of each side, and every FROM item has an integer.
        boolean found =
                left.stream().anyMatch(c -> c.type() == first) && right.stream().anyMatch(c -> c.type() == second);
        return simple(left, found ? first : Type.INTEGER) + " = " + simple(right, found ? second : Type.INTEGER);
    }

    String condition(Scope scope) {
        if (scope.depth() > 0 && dice.percent(35)) {
            return withSubquery(scope);
        }
        Type type = type();
        Value left = simple(scope.own(), type);
        return switch (dice.below(14)) {
            case 0, 1, 2 -> left + " = " + constant(type);
            case 3, 4 -> left + " IN (" + Value.commas(dice.some(4, () -> constant(type))) + ")";
            case 5, 6, 7 -> left + dice.pick(" < ", " >= ", " <> ") + constant(type);
            case 8 -> left + dice.pick(" IS NULL", " IS NOT NULL");
            case 9 -> left + dice.pick(" = ", " < ", " IS DISTINCT FROM ") + value(scope, type);
            case 10 -> "(" + condition(scope) + " OR " + condition(scope.flat()) + ")";
            case 11 ->
                "(%s = %s AND %s OR %s = %s)"
                        .formatted(left, constant(type), condition(scope.flat()), left, constant(type));
            case 12 -> "(" + condition(scope) + ")" + dice.pick(" IS NOT TRUE", " IS FALSE", " IS NULL");
            default -> "(" + left + " = " + constant(type) + " OR " + left + " IS NULL)";
        };
    }

    private String withSubquery(Scope scope) {
        List<Value> test = dice.some(dice.percent(20) ? 2 : 1, () -> simple(scope.own(), type()));
        List<Type> types = test.stream().map(Value::type).toList();
        return switch (dice.below(5)) {
            case 0, 1 ->
                dice.pick("EXISTS (", "NOT EXISTS (")
                        + queries.query(dice.percent(90) ? scope.correlated() : scope.uncorrelated(), types)
                                .sql() + ")";
            case 2 ->
                test.getFirst() + dice.pick(" = (", " < (") + queries.scalar(subquery(scope), types.getFirst()) + ")";
            default ->
                "(" + Value.commas(test) + ")"
                        + dice.pick(" IN (", " IN (", " IN (", " NOT IN (", " > ANY (", " <= ALL (")
                        + queries.query(dice.percent(30) ? scope.correlated() : scope.uncorrelated(), types)
                                .sql() + ")";
        };
    }

    private Scope subquery(Scope scope) {
        return dice.percent(70) ? scope.correlated() : scope.uncorrelated();
    }

    Value aggregate(Scope scope, Type type) {
        String distinct = dice.percent(30) ? "DISTINCT " : "";
        // With outer columns alone, it would be an aggregate of the outer block.
        Scope own = new Scope(scope.own(), List.of(), scope.ctes(), dice.percent(15) ? scope.depth() : 0, scope.rows());
        String filter = dice.percent(15) ? " FILTER (WHERE " + condition(own) + ")" : "";
        Value value = value(own, type);
        Value number = simple(scope.own(), Type.INTEGER);
        String sql = switch (type) {
            case INTEGER ->
                switch (dice.below(8)) {
                    case 0, 1 -> "count(*)" + filter;
                    case 2, 3 -> "count(" + distinct + simple(scope.own(), type()) + ")" + filter;
                    case 4, 5 -> "(sum(" + distinct + value + ")" + filter + ")::bigint";
                    case 6 -> dice.pick("min(", "max(", "bit_or(") + value + ")" + filter;
                    default -> "percentile_disc(0.5) WITHIN GROUP (ORDER BY " + value + ")" + filter;
                };
            case NUMERIC ->
                dice.percent(50)
                        ? dice.pick("sum(", "max(") + distinct + value + ")" + filter
                        : "round(" + dice.pick("avg(", "var_pop(") + distinct + number + ")" + filter + ", 1)";
            case TEXT ->
                dice.percent(60)
                        ? dice.pick("min(", "max(") + value + ")" + filter
                        : "left(string_agg(%1$s%2$s::text, ',' ORDER BY %2$s::text)%3$s, 40)"
                                .formatted(distinct, simple(scope.own(), type), filter);
        };
        return new Value(sql, type);
    }

    /** Peers get the same value, so ties do not matter. */
    Value window(List<Value> columns, Type type) {
        String partition =
                dice.percent(80) ? "PARTITION BY " + Value.commas(dice.some(2, () -> simple(columns, type()))) : "";
        String order = dice.percent(60) ? " ORDER BY " + simple(columns, type()) + direction() : "";
        String call = type == Type.INTEGER && dice.percent(70)
                ? dice.pick("rank()", "dense_rank()", "count(*)")
                : dice.pick("min(", "max(") + simple(columns, type) + ")";
        return new Value(call + " OVER (" + partition + order + ")", type);
    }

    String direction() {
        return dice.pick("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
    }
}
