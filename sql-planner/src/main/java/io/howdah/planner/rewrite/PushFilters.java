package io.howdah.planner.rewrite;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves a condition on a subquery into it, so that it applies before anything inside moves.
 *
 * <pre>
 * (SELECT k, sum(x) FROM t GROUP BY k) s WHERE s.k > 5   becomes   (SELECT k, sum(x) FROM t WHERE k > 5 GROUP BY k) s
 * </pre>
 */
public final class PushFilters {
    private PushFilters() {}

    /** Null if the condition has to stay outside. */
    public static From.@Nullable Derived into(From.Derived derived, Expr condition) {
        Contents contents = Contents.of(condition);
        if (!contents.isPlain()
                || !derived.columns().containsAll(contents.columns())
                || (derived.barrier() && !revealsNothing(condition))) {
            return null;
        }
        Query query = into(derived.query(), derived.columns(), condition);
        return query == null ? null : derived.with(query);
    }

    private static boolean revealsNothing(Expr condition) {
        return Predicates.equalities(List.of(condition)).stream()
                .anyMatch(equality -> equality.left() instanceof Column
                        && Contents.of(equality.right()).isConstant());
    }

    private static @Nullable Query into(Query query, List<Column> columns, Expr condition) {
        List<Integer> used =
                Contents.of(condition).columns().stream().map(columns::indexOf).toList();
        return switch (query) {
            case Select select -> {
                Map<Expr, Expr> outputs = new HashMap<>();
                used.forEach(output ->
                        outputs.put(columns.get(output), select.outputs().get(output)));
                // A bare literal would take another type inside.
                boolean fits = used.stream().allMatch(output -> isTransparent(select, output))
                        && outputs.values().stream().noneMatch(Expr.Text.class::isInstance);
                yield fits
                        ? select.withSource(
                                select.from(),
                                LocatedFrom.concat(
                                        select.where(),
                                        List.of(Rewriter.replacing(outputs).expr(condition))))
                        : null;
            }
            case Query.SetOperation operation -> {
                List<Query> arms = new ArrayList<>();
                for (Query arm : operation.arms()) {
                    Query filtered = used.stream()
                                    .allMatch(output ->
                                            haveOneType(arm, operation.arms().getFirst(), output))
                            ? into(arm, columns, condition)
                            : null;
                    if (filtered == null) {
                        yield null;
                    }
                    arms.add(filtered);
                }
                yield new Query.SetOperation(operation.operator(), arms);
            }
            case Query.With with -> {
                Query body = into(with.body(), columns, condition);
                yield body == null ? null : new Query.With(with.ctes(), with.recursive(), body);
            }
            case Query.Values values -> null;
        };
    }

    /** Whether dropping rows by this output before the block's work gives what dropping them after it would. */
    public static boolean isTransparent(Select select, int output) {
        Expr value = select.outputs().get(output);
        Contents contents = Contents.of(value);
        Query.Grouping grouping = select.grouping();
        List<Expr> distinctOn = select.finish().distinctOn();
        return contents.isPlain()
                && !contents.returnsSet()
                && contents.calls().stream().allMatch(call -> call.window() == null)
                && !select.finish().limits()
                && (grouping == null || output < grouping.common())
                && (distinctOn == null
                        || distinctOn.isEmpty()
                        || distinctOn.stream().map(select::resolve).anyMatch(value::equals))
                && select.windows().stream()
                        .allMatch(window -> window.partition().contains(value));
    }

    private static boolean haveOneType(Query first, Query second, int output) {
        return first instanceof Select a
                && second instanceof Select b
                && a.outputs().get(output) instanceof Column x
                && b.outputs().get(output) instanceof Column y
                && x.type() != null
                && x.type().equals(y.type());
    }
}
