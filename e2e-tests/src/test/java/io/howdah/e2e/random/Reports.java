package io.howdah.e2e.random;

import io.howdah.e2e.random.Value.Type;
import java.util.ArrayList;
import java.util.List;

/** Random queries of the shapes that reports have, which {@link Queries} seldom hits by chance. */
final class Reports {
    private final Dice dice;
    private final Queries queries;
    private final Expressions expressions;

    Reports(Dice dice, Queries queries, Expressions expressions) {
        this.dice = dice;
        this.queries = queries;
        this.expressions = expressions;
    }

    String query() {
        return switch (dice.below(6)) {
            case 0 -> sharedRows();
            case 1 -> longJoin();
            case 2 -> groupedJoin();
            case 3 -> distinctJoin();
            default -> correlated();
        };
    }

    private String sharedRows() {
        Table rows = queries.query(flat(List.of()), queries.types());
        Table one = rows.withSql("w").as(dice.alias("t"));
        Table other = rows.withSql("w").as(dice.alias("t"));
        int output = dice.below(rows.columns().size());
        return "WITH w AS (%s) SELECT * FROM %s %s JOIN %s ON %s WHERE %s %s %s"
                .formatted(
                        rows.sql(),
                        one.sql(),
                        dice.pick("INNER", "LEFT", "FULL"),
                        other.sql(),
                        expressions.equality(one.columns(), other.columns()),
                        comparison(one.columns().get(output)),
                        dice.pick("AND", "AND", "AND", "OR"),
                        comparison(other.columns().get(output)));
    }

    private String comparison(Value column) {
        return dice.percent(10)
                ? column + " IS NULL"
                : column + dice.pick(" = ", " < ", " >= ", " <> ") + expressions.constant(column.type());
    }

    private String longJoin() {
        Table first = table();
        StringBuilder from = new StringBuilder(first.sql());
        List<Value> columns = new ArrayList<>(first.columns());
        for (int more = 8 + dice.below(3); more > 0; more--) {
            Table next = table();
            from.append(dice.percent(85) ? " JOIN " : " LEFT JOIN ")
                    .append(next.sql())
                    .append(" ON " + next.columns().getFirst() + " = " + expressions.column(columns, Type.INTEGER));
            columns.addAll(dice.percent(30) ? next.columns() : List.of());
        }
        return "SELECT " + Value.commas(columns) + " FROM " + from;
    }

    private String groupedJoin() {
        Table parents = dice.percent(70) ? table() : filtered();
        Table children = table();
        List<Value> columns = Scope.concat(parents.columns(), children.columns());
        String aggregates = dice.pick(
                        "count(%s), min(%s)", "sum(%s), avg(%s)", "count(*), max(%s), sum(%s)", "count(*), count(*)")
                .formatted(
                        expressions.column(children.columns(), Type.INTEGER),
                        expressions.column(children.columns(), Type.INTEGER));
        String key =
                dice.percent(80) ? expressions.column(columns, Type.INTEGER).toString() : "";
        return "SELECT %s FROM %s %s JOIN %s ON %s AND %s WHERE %s %s"
                .formatted(
                        key.isEmpty() ? aggregates : key + ", " + aggregates,
                        parents.sql(),
                        dice.pick("INNER", "LEFT"),
                        children.sql(),
                        expressions.equality(parents.columns(), children.columns()),
                        dice.percent(50) ? "true" : expressions.condition(flat(children.columns())),
                        dice.percent(50) ? "true" : expressions.condition(flat(columns)),
                        key.isEmpty() ? "" : "GROUP BY 1");
    }

    private String distinctJoin() {
        Table read = table();
        StringBuilder from = new StringBuilder(read.sql());
        List<Value> columns = new ArrayList<>(read.columns());
        for (int more = 1 + dice.below(3); more > 0; more--) {
            Table next = table();
            from.append(" JOIN " + next.sql() + " ON " + expressions.equality(columns, next.columns()));
            columns.addAll(next.columns());
        }
        String outputs = expressions.column(read.columns(), Type.INTEGER) + ", "
                + expressions.column(dice.percent(70) ? read.columns() : columns, Type.INTEGER);
        return dice.pick("SELECT DISTINCT %s FROM %s WHERE %s", "SELECT %s FROM %s WHERE %s GROUP BY 1, 2")
                .formatted(outputs, from, dice.percent(50) ? "true" : expressions.condition(flat(columns)));
    }

    private String correlated() {
        Table outer = dice.percent(50) ? table() : filtered();
        Table inner = dice.percent(40) ? table() : filtered();
        String rest = " FROM " + inner.sql() + " WHERE " + expressions.equality(inner.columns(), outer.columns());
        String aggregate = dice.pick("count(%s)", "2 * avg(%s)", "min(%s)", "sum(%s) - count(*)")
                .formatted(expressions.column(inner.columns(), Type.INTEGER));
        String condition = dice.percent(50)
                ? dice.pick("EXISTS", "NOT EXISTS") + " (SELECT" + rest + ")"
                : expressions.column(outer.columns(), Type.INTEGER) + dice.pick(" = ", " < ", " >= ") + "(SELECT "
                        + aggregate + rest + ")";
        return "SELECT * FROM " + outer.sql() + " WHERE " + condition
                + (dice.percent(30) ? dice.pick(" AND ", " OR ") + expressions.condition(flat(outer.columns())) : "");
    }

    /** A table joined to some rows of a reference table. */
    private Table filtered() {
        Table fact = table();
        Table dimension = Table.REFERENCE.as(dice.alias("t"));
        return new Table(
                "%s %s JOIN %s ON %s AND %s"
                        .formatted(
                                fact.sql(),
                                dice.percent(85) ? "INNER" : "LEFT",
                                dimension.sql(),
                                expressions.equality(fact.columns(), dimension.columns()),
                                expressions.condition(flat(dimension.columns()))),
                Scope.concat(fact.columns(), dimension.columns()),
                fact.rows());
    }

    private Table table() {
        return dice.pick(Table.SMALL).as(dice.alias("t"));
    }

    private static Scope flat(List<Value> columns) {
        return new Scope(columns, List.of(), List.of(), 0, 1);
    }
}
