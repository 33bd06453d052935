package io.howdah.planner.rewrite;

import io.howdah.planner.stage.FallibleConditions;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Routine;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a lateral join of the aggregates in a condition's correlated subquery. PostgreSQL runs a subquery anew for each row, but it
 * can remember a join's rows for each outer value.
 *
 * <pre>
 * t WHERE x > (SELECT 2 * a FROM (SELECT avg(y) FROM u WHERE u.k = t.k) g(a))   becomes
 * t LEFT JOIN LATERAL (SELECT avg(y) FROM u WHERE u.k = t.k) g(a) ON true WHERE x > COALESCE(2 * a)
 * </pre>
 *
 * The aggregates may then be computed for rows that another condition drops, so nothing in them may be able to fail.
 */
public final class JoinScalarAggregates extends Rewriter {
    private static final Set<String> AGGREGATES = Set.of("count", "sum", "avg", "min", "max");
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");

    @Override
    public Query query(Query original) {
        Query query = super.query(original);
        if (!(query instanceof Select select)
                || select.from() == null
                || !select.locks().isEmpty()
                // The first rows may be found long before a join has its first.
                || (select.finish().limits() && select.finish().order().isEmpty())) {
            return query;
        }
        List<From> items = new ArrayList<>();
        List<Expr> conditions = new ArrayList<>();
        From.flatten(select.from(), items, conditions);
        conditions.addAll(select.where());
        Set<String> aliases = Contents.aliases(select.from());
        Set<From.Derived> joined = new LinkedHashSet<>();
        conditions.replaceAll(
                condition -> condition instanceof Expr.Binary binary && COMPARISONS.contains(binary.operator())
                        ? pull(condition, aliases, joined)
                        : condition);
        if (joined.isEmpty()) {
            return query;
        }
        From from = From.cross(items);
        for (From.Derived aggregates : joined) {
            // PostgreSQL does not remember what it knows to be one row, and a barrier hides that.
            From hidden = new From.Derived(aggregates.query(), aggregates.alias(), aggregates.columns(), true);
            from = new From.Join(From.Join.Type.LEFT, from, hidden, List.of());
        }
        return select.withSource(from, conditions);
    }

    /** Only operands are sure to be evaluated. */
    private static Expr pull(Expr operand, Set<String> aliases, Set<From.Derived> joined) {
        return switch (operand) {
            case Expr.Binary(String operator, Expr left, Expr right)
            when !operator.contains(" ") ->
                new Expr.Binary(operator, pull(left, aliases, joined), pull(right, aliases, joined));
            case Expr.Cast(Expr value, String type) -> new Expr.Cast(pull(value, aliases, joined), type);
            case Expr.SubLink link
            when link.kind() == Expr.SubLink.Kind.SCALAR
                    && link.query() instanceof Select select
                    && select.from() instanceof From.Derived aggregates
                    && select.equals(new Select(select.outputs(), aggregates, List.of()))
                    && isFormula(select.outputs().getFirst())
                    && isOneSafeRow(aggregates, aliases) -> {
                joined.add(aggregates);
                // If PostgreSQL could make it an inner join, it would test the condition inside, and remember nothing.
                yield new Expr.Call(Routine.scalar("COALESCE"), select.outputs().getFirst(), Expr.Text.NULL);
            }
            default -> operand;
        };
    }

    /** A division could now fail for a row that would not have come so far. */
    private static boolean isFormula(Expr output) {
        return switch (output) {
            case Expr.Column column -> true;
            case Expr.Binary(String operator, Expr left, Expr right) ->
                Set.of("*", "+", "-").contains(operator) && isFormula(left) && isFormula(right);
            case Expr.Cast(Expr value, String type) -> type.equals("numeric") && isFormula(value);
            case Expr.Text(String sql) -> Character.isDigit(sql.charAt(0));
            case Expr.Parameter parameter -> true;
            default -> false;
        };
    }

    private static boolean isOneSafeRow(From.Derived aggregates, Set<String> aliases) {
        Contents contents = Contents.of(aggregates);
        return aggregates.query() instanceof Select select
                && new Query.Grouping(0).equals(select.grouping())
                && select.finish().equals(Query.Finish.NONE)
                && contents.isCorrelated()
                && aliases.containsAll(contents.free())
                && contents.isPlain()
                && contents.blocks().stream().allMatch(block -> block.finish().equals(Query.Finish.NONE))
                && select.outputs().stream()
                        .allMatch(output -> output.equals(Expr.Text.NULL)
                                || (output instanceof Expr.Call call
                                        && AGGREGATES.contains(call.routine().sql())
                                        && call.filter() == null
                                        && call.arguments().stream()
                                                .allMatch(value ->
                                                        value instanceof Expr.Column || value instanceof Expr.Text)))
                && hasOnlyRows(select.from())
                && !FallibleConditions.areIn(select);
    }

    private static boolean hasOnlyRows(@Nullable From from) {
        return switch (from) {
            case null -> true;
            case From.Join join -> hasOnlyRows(join.left()) && hasOnlyRows(join.right());
            case From.Table table -> table.sample() == null;
            case From.Moved moved -> true;
            case From.Derived derived ->
                derived.query() instanceof Select select
                        && select.outputs().stream().allMatch(Expr.Column.class::isInstance)
                        && hasOnlyRows(select.from());
            default -> false;
        };
    }
}
