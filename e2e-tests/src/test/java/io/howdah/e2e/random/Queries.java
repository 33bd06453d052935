package io.howdah.e2e.random;

import io.howdah.e2e.random.Value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Random queries that have one right answer: whatever picks rows by their order sorts by every output. */
final class Queries {
    private final Dice dice;
    private final Expressions expressions;
    private final Joins joins;

    /** @param ordered whether the order of its rows is part of the answer */
    record Statement(String sql, boolean ordered) {}

    private Queries(long seed) {
        this.dice = new Dice(seed);
        this.expressions = new Expressions(dice, this);
        this.joins = new Joins(dice, this, expressions);
    }

    static Statement statement(long seed) {
        Queries queries = new Queries(seed);
        Dice dice = queries.dice;
        List<Type> types = queries.types();
        Scope scope = new Scope(List.of(), List.of(), List.of(), dice.pick(List.of(0, 1, 1, 1, 2, 2)), 1);
        boolean ordered = dice.percent(35);
        return new Statement(queries.query(scope, types, ordered).sql(), ordered);
    }

    static Statement report(long seed) {
        Queries queries = new Queries(seed);
        return new Statement(new Reports(queries.dice, queries, queries.expressions).query(), false);
    }

    List<Type> types() {
        return Scope.concat(List.of(Type.INTEGER), dice.some(3, expressions::type));
    }

    /** Its outputs are named c1, c2 and so on. */
    Table query(Scope scope, List<Type> types) {
        return query(scope, types, dice.percent(15));
    }

    /** It gives at most one row. */
    String scalar(Scope scope, Type type) {
        if (dice.percent(35)) {
            return select(scope, List.of(type), false).sql() + " ORDER BY 1" + expressions.direction() + " LIMIT 1";
        }
        Table from = joins.from(scope);
        Scope inside = scope.with(from.columns(), from.rows());
        return "SELECT " + expressions.aggregate(inside, type) + " FROM " + from.sql() + where(inside);
    }

    private Table query(Scope scope, List<Type> types, boolean ordered) {
        if (scope.depth() > 0 && dice.percent(10)) {
            return with(scope, types, ordered);
        }
        if (!dice.percent(12)) {
            return select(scope, types, ordered);
        }
        Table rows = select(scope, types, false);
        do {
            Table arm = select(scope.flat(), types, dice.percent(10));
            String operator = dice.pick("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT ALL");
            rows = new Table(
                    "(" + rows.sql() + ") " + operator + " (" + arm.sql() + ")",
                    rows.columns(),
                    rows.rows() + arm.rows());
        } while (dice.percent(20));
        return ordered ? rows.withSql(rows.sql() + order(types.size()) + limit()) : rows;
    }

    private Table with(Scope scope, List<Type> types, boolean ordered) {
        String name = dice.alias("w");
        Table cte;
        String head;
        if (dice.percent(15)) {
            Table step = dice.pick(Table.SMALL);
            cte = select(scope.uncorrelated(), List.of(Type.INTEGER), false);
            head = "WITH RECURSIVE %1$s AS (%2$s UNION SELECT x.a + 0::bigint FROM %1$s JOIN %3$s x ON x.k = c1)"
                    .formatted(name, "SELECT c1::bigint FROM (" + cte.sql() + ") seed", step.sql());
        } else {
            cte = query(dice.percent(20) ? scope.correlated() : scope.uncorrelated(), types());
            head = "WITH %s AS %s(%s)"
                    .formatted(name, dice.pick("", "", "MATERIALIZED ", "NOT MATERIALIZED "), cte.sql());
        }
        Table body = select(scope.with(cte.withSql(name)), types, ordered);
        return body.withSql(head + " " + body.sql());
    }

    private Table select(Scope scope, List<Type> types, boolean ordered) {
        Table from = joins.from(scope);
        Scope inside = scope.with(from.columns(), from.rows());
        String rest = " FROM " + from.sql() + where(inside);
        List<Value> outputs = new ArrayList<>();
        if (dice.percent(30)) {
            rest += grouped(inside, types, outputs);
        } else {
            boolean windows = dice.percent(15);
            types.forEach(type -> outputs.add(
                    windows && dice.percent(50)
                            ? expressions.window(inside.own(), type)
                            : expressions.value(inside, type)));
        }
        String distinct = dice.percent(12) ? "DISTINCT " : "";
        if (ordered && dice.percent(30)) {
            distinct = "DISTINCT ON (1) ";
        }
        if (ordered) {
            // A key that is not among the outputs may come first, since the outputs settle its ties.
            boolean hidden = distinct.isEmpty() && !rest.contains("GROUP BY") && dice.percent(30);
            String order = order(types.size());
            rest += hidden
                    ? order.replace("BY ", "BY " + expressions.simple(inside.own(), expressions.type()) + ", ")
                    : order;
            rest += limit();
        }
        List<Value> columns = IntStream.range(0, outputs.size())
                .mapToObj(i ->
                        new Value("c" + (i + 1), types.get(i), outputs.get(i).key()))
                .toList();
        String list = IntStream.range(0, outputs.size())
                .mapToObj(i -> outputs.get(i) + " AS " + columns.get(i))
                .collect(Collectors.joining(", "));
        return new Table("SELECT " + distinct + list + rest, columns, from.rows());
    }

    /** Adds the outputs, and returns the GROUP BY and HAVING clauses. */
    private String grouped(Scope scope, List<Type> types, List<Value> outputs) {
        List<Value> keys =
                dice.percent(20) ? List.of() : dice.some(2, () -> expressions.simple(scope.own(), expressions.type()));
        // A subquery may use a key only if that is a column.
        Scope above = scope.with(
                keys.stream().filter(key -> scope.own().contains(key)).toList(), 1);
        for (Type type : types) {
            List<Value> fitting =
                    keys.stream().filter(key -> key.type() == type).toList();
            int choice = dice.below(100);
            if (choice < 45 && !fitting.isEmpty()) {
                outputs.add(dice.pick(fitting));
            } else if (choice >= 90) {
                outputs.add(dice.percent(50) ? expressions.window(above.own(), type) : expressions.value(above, type));
            } else if (choice >= 86 && type == Type.INTEGER && !above.own().isEmpty()) {
                outputs.add(new Value("GROUPING(" + Value.commas(above.own()) + ")", type));
            } else {
                outputs.add(expressions.aggregate(scope, type));
            }
        }
        String form = keys.isEmpty()
                ? "()"
                : dice.percent(75)
                        ? "%1$s"
                        : dice.pick(
                                "ROLLUP (%1$s)", "CUBE (%1$s)", "%2$s, ROLLUP (%1$s)", "GROUPING SETS ((%1$s), %2$s)");
        String having = dice.percent(75)
                ? ""
                : " HAVING "
                        + (dice.percent(60)
                                ? expressions.aggregate(scope, Type.INTEGER) + " > " + dice.below(3)
                                : expressions.condition(above));
        return " GROUP BY " + form.formatted(Value.commas(keys), keys.isEmpty() ? "" : keys.getFirst()) + having;
    }

    private String where(Scope scope) {
        List<String> conditions = new ArrayList<>();
        if (!scope.outer().isEmpty() && dice.percent(85)) {
            conditions.add(expressions.equality(scope.own(), scope.outer()));
        }
        while (conditions.size() < 3 && dice.percent(conditions.isEmpty() ? 50 : 20)) {
            conditions.add(expressions.condition(scope));
        }
        return conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
    }

    private String order(int width) {
        return IntStream.rangeClosed(1, width)
                .mapToObj(output -> output + expressions.direction())
                .collect(Collectors.joining(", ", " ORDER BY ", ""));
    }

    private String limit() {
        int count = 1 + dice.below(8);
        return switch (dice.below(8)) {
            case 0, 1, 2 -> " LIMIT " + count;
            case 3 -> " LIMIT " + count + " OFFSET " + dice.below(5);
            case 4 -> dice.percent(50) ? " OFFSET " + count : " FETCH FIRST " + count + " ROWS WITH TIES";
            default -> "";
        };
    }
}
