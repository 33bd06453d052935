package io.howdah.e2e.random;

import io.howdah.e2e.random.Value.Type;
import java.util.List;

/** Random FROM clauses. */
final class Joins {
    /** The most rows that a clause should give, over all the times that it is evaluated. */
    private static final double MOST_ROWS = 3000;

    private final Dice dice;
    private final Queries queries;
    private final Expressions expressions;

    Joins(Dice dice, Queries queries, Expressions expressions) {
        this.dice = dice;
        this.queries = queries;
        this.expressions = expressions;
    }

    Table from(Scope scope) {
        int items = dice.percent(scope.depth() > 0 ? 45 : 70) || scope.rows() > 200 ? 1 : dice.percent(65) ? 2 : 3;
        return tree(scope, items + (items == 3 && dice.percent(25) ? 1 : 0));
    }

    private Table tree(Scope scope, int items) {
        if (items == 1) {
            return item(scope);
        }
        int onLeft = dice.percent(70) ? items - 1 : 1 + dice.below(items - 1);
        Table left = tree(scope, onLeft);
        if (items - onLeft == 1 && dice.percent(scope.depth() > 0 ? 15 : 2)) {
            return lateral(scope.with(left.columns(), left.rows()), left);
        }
        Table right = tree(scope, items - onLeft);
        List<Value> columns = Scope.concat(left.columns(), right.columns());
        String kind = dice.pick("JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
        double product = left.rows() * right.rows();
        if (product * scope.rows() < MOST_ROWS && dice.percent(12)) {
            String on = dice.percent(50)
                    ? expressions.condition(scope.with(columns, product))
                    : expressions.equality(left.columns(), right.columns()).replaceFirst(" = ", " < ");
            return new Table("(%s %s %s ON %s)".formatted(left.sql(), kind, right.sql(), on), columns, product);
        }
        double rows = Math.max(left.rows(), right.rows()) * 2;
        String on = expressions.equality(left.columns(), right.columns());
        if (dice.percent(30)) {
            on += " AND "
                    + (!scope.outer().isEmpty() && dice.percent(40)
                            ? expressions.equality(columns, scope.outer())
                            : expressions.condition(scope.with(columns, rows)));
        }
        return new Table("(%s %s %s ON %s)".formatted(left.sql(), kind, right.sql(), on), columns, rows);
    }

    private Table lateral(Scope scope, Table left) {
        Table right = scope.depth() > 0 && dice.percent(85)
                ? derived(scope.correlated())
                : series(expressions.column(scope.own(), Type.INTEGER) + " % 3");
        List<Value> columns = Scope.concat(left.columns(), right.columns());
        String on = dice.percent(70) ? "true" : expressions.condition(scope.with(columns, 2));
        return new Table(
                "(%s %s LATERAL %s ON %s)".formatted(left.sql(), dice.pick("JOIN", "LEFT JOIN"), right.sql(), on),
                columns,
                left.rows() * 4);
    }

    private Table item(Scope scope) {
        int choice = dice.below(100);
        if (!scope.ctes().isEmpty() && dice.percent(50)) {
            return dice.pick(scope.ctes()).as(dice.alias("t"));
        }
        if (choice < 22 && scope.depth() > 0) {
            return derived(dice.percent(30) ? scope.with(List.of(), 1).correlated() : scope.uncorrelated());
        }
        return switch (dice.below(40)) {
            case 0 -> series("9");
            case 1 -> values();
            case 2 -> using();
            case 3, 4, 5, 6 -> dice.pick(Table.VIEWS).as(dice.alias("t"));
            case 7, 8 ->
                dice.pick(scope.rows() == 1 ? Table.LARGE : Table.SMALL).as(dice.alias("t"));
            default -> dice.pick(Table.SMALL).as(dice.alias("t"));
        };
    }

    private Table derived(Scope scope) {
        Table query = queries.query(scope, queries.types());
        return query.withSql("(" + query.sql() + ")").as(dice.alias("t"));
    }

    private Table series(String last) {
        String alias = dice.alias("t");
        return new Table(
                "generate_series(0, " + last + ") " + alias + "(g)",
                List.of(new Value(alias + ".g", Type.INTEGER)),
                10);
    }

    private Table values() {
        List<String> rows = dice.some(
                4, () -> "(" + expressions.constant(Type.INTEGER) + ", " + expressions.constant(Type.TEXT) + ")");
        return new Table(
                        "(VALUES " + String.join(", ", rows) + ")",
                        List.of(new Value("column1", Type.INTEGER), new Value("column2", Type.TEXT)),
                        rows.size())
                .as(dice.alias("t"));
    }

    /** A join whose merged column has an alias of its own. */
    private Table using() {
        Table left = dice.pick(Table.SMALL).as(dice.alias("t"));
        Table right = dice.pick(Table.SMALL).as(dice.alias("t"));
        String alias = dice.alias("t");
        return new Table(
                "(%s %s JOIN %s USING (k) AS %s)"
                        .formatted(left.sql(), dice.pick("INNER", "LEFT", "RIGHT", "FULL"), right.sql(), alias),
                Scope.concat(
                        List.of(new Value(alias + ".k", Type.INTEGER, true)),
                        Scope.concat(left.columns(), right.columns())),
                50);
    }
}
