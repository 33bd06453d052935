package io.howdah.planner.rewrite;

import io.howdah.planner.route.Predicates;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.From.Join.Type;
import java.util.List;
import java.util.Set;

/**
 * Takes away the unmatched rows that a condition would discard anyway. The condition can then be applied before the
 * join, and either side may move.
 *
 * <pre>
 * a LEFT JOIN b ON ... WHERE b.x > 5   becomes   a JOIN b ON ... WHERE b.x > 5
 * </pre>
 */
public final class ReduceOuterJoins {
    private static final Set<String> STRICT = Set.of("=", "<>", "<", "<=", ">", ">=", "~~", "~~*", "= ANY");

    private ReduceOuterJoins() {}

    /** @param conditions those that the join's rows must meet */
    public static From.Join apply(From.Join join, List<Expr> conditions) {
        if (join.type() == Type.INNER) {
            return join;
        }
        boolean keepsLeft = !rejectsNulls(conditions, join.right());
        boolean keepsRight = join.type() == Type.FULL && !rejectsNulls(conditions, join.left());
        if (keepsRight) {
            return keepsLeft ? join : new From.Join(Type.LEFT, join.right(), join.left(), join.on());
        }
        return new From.Join(keepsLeft ? Type.LEFT : Type.INNER, join.left(), join.right(), join.on());
    }

    private static boolean rejectsNulls(List<Expr> conditions, From side) {
        Set<String> aliases = Contents.aliases(side);
        return conditions.stream()
                .anyMatch(condition -> condition instanceof Expr.Binary(String operator, Expr left, Expr right)
                        && STRICT.contains(operator)
                        && (isColumnOf(left, aliases) || isColumnOf(right, aliases)));
    }

    private static boolean isColumnOf(Expr expr, Set<String> aliases) {
        return Predicates.bare(expr) instanceof Expr.Column column
                && column.form() == Expr.Column.Form.PLAIN
                && aliases.contains(column.alias());
    }
}
