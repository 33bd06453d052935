package io.howdah.planner.relational;

import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Query.Grouping;
import io.howdah.sql.tree.Query.Select;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Plans a grouped block. If groups span workers, each worker aggregates its part, and a second stage combines them.
 *
 * <pre>
 * SELECT k, avg(x) FROM t GROUP BY k
 *   becomes
 * SELECT k, sum(s) / sum(n) FROM moved(SELECT k, sum(x) s, count(x) n FROM t GROUP BY k) GROUP BY k
 * </pre>
 */
final class AggregatePlanner {
    private final PlanDraft planning;

    AggregatePlanner(PlanDraft planning) {
        this.planning = planning;
    }

    /** The block's own subqueries are planned last, once it is settled where its rows are. */
    LocatedQuery plan(Select select, LocatedFrom rows) {
        SubqueryPlanner subqueries = new SubqueryPlanner(planning);
        Grouping grouping = Objects.requireNonNull(select.grouping());
        List<Expr> keys = select.outputs().subList(0, grouping.keys());
        List<Expr> commonKeys = keys.subList(0, grouping.common());
        if (rows.locus().groupsBy(commonKeys)) {
            return whole(subqueries.over(rows, select), rows, commonKeys);
        }
        TwoStageAggregates trial = new TwoStageAggregates(planning, rows, select);
        Optional<Expr> unsplittable = trial.unsplittable();
        if (unsplittable.isPresent()) {
            String name = unsplittable.get() instanceof Expr.Call call
                    ? call.routine().sql()
                    : "an aggregate";
            LocatedFrom together = planning.bringTogether(rows, commonKeys, name + "() needs all rows of its group");
            return whole(subqueries.over(together, select), together, commonKeys);
        }
        boolean manyGroups = !commonKeys.isEmpty() && planning.sizes.hasManyGroups(rows, commonKeys);
        List<Expr> distinct = trial.distinctArguments();
        if (!manyGroups
                && grouping.sets() == null
                && distinct.size() == 1
                && !rows.locus().groupsBy(distinct)
                && planning.types.keyType(distinct.getFirst(), rows) != null
                && planning.sizes.hasManyGroups(rows, LocatedFrom.concat(keys, distinct))) {
            // With equal values on one worker, each can count its own.
            LocatedFrom moved = planning.bringTogether(
                    rows, distinct, "DISTINCT is not on the distribution key: " + KeyNames.ofGroups(distinct, rows));
            if (moved.locus().isOnWorkers()) {
                return plan(select, moved);
            }
        }
        TwoStageAggregates split = new TwoStageAggregates(planning, rows, subqueries.over(rows, select));
        LocatedFrom partial = split.firstStage();
        List<Expr> outputs = split.secondStage(StageBuilder.columns(partial));
        List<Expr> outputKeys = outputs.subList(0, commonKeys.size());
        String why = "the groups are not on the distribution key: " + KeyNames.ofGroups(commonKeys, rows);
        LocatedFrom moved =
                manyGroups ? planning.bringTogether(partial, outputKeys, why) : planning.gather(partial, why);
        return whole(select.withOutputs(outputs), moved, outputKeys);
    }

    private static LocatedQuery whole(Select select, LocatedFrom rows, List<Expr> keys) {
        Locus locus = rows.locus() instanceof Locus.OnCatalog
                ? Locus.catalog()
                : rows.locus().project(keys);
        return new LocatedQuery(select.withSource(rows.from(), rows.filters()), locus);
    }
}
