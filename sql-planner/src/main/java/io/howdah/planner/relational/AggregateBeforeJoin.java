package io.howdah.planner.relational;

import io.howdah.planner.route.Predicates;
import io.howdah.planner.stage.FallibleConditions;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.MoveEstimates;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Call;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Aggregates a table before it moves to be joined, if the join keeps most of its rows and they fall into few groups.
 *
 * <pre>
 * SELECT c.region, count(o.id) FROM c JOIN moved(o) ON o.c = c.id GROUP BY 1
 *   becomes
 * SELECT c.region, sum(n) FROM c JOIN moved(SELECT o.c, count(o.id) n FROM o GROUP BY 1) ON o.c = c.id GROUP BY 1
 * </pre>
 */
final class AggregateBeforeJoin {
    private static final int LEAST_ROWS = 10_000;
    private static final int LEAST_ROWS_PER_GROUP = 4;
    private static final double LEAST_KEPT = 0.5;

    private static final Set<String> SUMS = Set.of("sum", "avg");
    private static final Set<String> OTHERS = Set.of("count", "min", "max");

    private final PlanDraft planning;
    private final Select select;
    private final List<Expr> keys;
    private final List<Expr> aggregates;
    private final List<From> items = new ArrayList<>();
    private final List<Expr> conditions;

    private AggregateBeforeJoin(PlanDraft planning, Select select, From from, int keys) {
        this.planning = planning;
        this.select = select;
        this.keys = select.outputs().subList(0, keys);
        this.aggregates = select.outputs().subList(keys, select.width());
        this.conditions = new ArrayList<>(select.where());
        From.flatten(from, items, conditions);
    }

    /** Empty if the rule does not apply, or would not pay. */
    static Optional<Select> apply(PlanDraft planning, Select select) {
        Query.Grouping grouping = select.grouping();
        if (planning.mode != PlanDraft.Mode.NORMAL
                || grouping == null
                || grouping.sets() != null
                || grouping.keys() == select.width()
                || !select.finish().equals(Query.Finish.NONE)
                || !(select.from() instanceof From.Join from)
                || Contents.of(select).isVolatile()) {
            return Optional.empty();
        }
        AggregateBeforeJoin rule = new AggregateBeforeJoin(planning, select, from, grouping.keys());
        return IntStream.range(0, rule.items.size())
                .mapToObj(rule::forItem)
                .flatMap(Optional::stream)
                .findFirst();
    }

    private Optional<Select> forItem(int item) {
        From.Join outer = items.get(item) instanceof From.Join join && join.type() == From.Join.Type.LEFT ? join : null;
        List<Expr> around = outer == null ? conditions : outer.on();
        if (!((outer == null ? items.get(item) : outer.right()) instanceof From.Table table)
                || !aggregates.stream().allMatch(aggregate -> canComeFirst(aggregate, table, outer != null))
                || !moves(table, around)) {
            return Optional.empty();
        }
        List<Expr> filters = SubqueryLocalizer.ownFilters(table, around);
        List<Expr> rest =
                around.stream().filter(each -> !filters.contains(each)).toList();
        List<From> others = new ArrayList<>(items);
        From stub = planning.oneRow();
        others.set(item, outer == null ? stub : new From.Join(outer.type(), outer.left(), stub, rest));
        Select above = new Select(keys, From.cross(others), outer == null ? rest : conditions);
        List<Column> used = Contents.of(above).columns().stream()
                .filter(column -> column.alias().equals(table.alias()))
                .toList();
        LocatedFrom rows = new LocatedFrom(table, Locus.strewn()).filter(filters);
        return used.stream().allMatch(column -> isGroupable(column, table))
                        && planning.sizes.pays(() -> pays(rows, used))
                ? Optional.of(rewritten(above, stub, rows, used))
                : Optional.empty();
    }

    /** It will see rows that the join drops, so it must not be able to fail. */
    private static boolean canComeFirst(Expr aggregate, From.Table table, boolean nullable) {
        if (!(aggregate instanceof Call call) || call.distinct() || call.order() != null || call.filter() != null) {
            return false;
        }
        String name = call.routine().sql();
        return call.arguments().getFirst() instanceof Column column
                ? column.alias().equals(table.alias())
                        && column.form() == Column.Form.PLAIN
                        && column.type() != null
                        && FallibleConditions.isSafeOver(column, table)
                        && (OTHERS.contains(name)
                                || (SUMS.contains(name)
                                        && TwoStageAggregates.EXACT.contains(
                                                column.type().sql())))
                : !nullable && call.is("count") && Contents.of(call.arguments()).isConstant();
    }

    private boolean moves(From.Table table, List<Expr> around) {
        Set<String> own = Set.of(table.alias());
        List<Predicates.Equality> joins = Predicates.equalities(around).stream()
                .filter(equality -> Predicates.isOver(equality.left(), own)
                        && equality.right() instanceof Column other
                        && !own.contains(other.alias()))
                .toList();
        return table.sample() == null
                && table.relation().isSharded()
                && joins.stream().noneMatch(join -> planning.locusOf(table).groupsBy(List.of(join.left())))
                && Contents.leaves(Objects.requireNonNull(select.from())).stream()
                        .anyMatch(leaf -> leaf instanceof From.Table other
                                && other.relation().isSharded()
                                && joins.stream()
                                        .anyMatch(join -> Predicates.isOver(join.right(), Set.of(other.alias()))));
    }

    private static boolean isGroupable(Column column, From.Table table) {
        return column.form() == Column.Form.PLAIN
                && column.type() != null
                && column.type().hasIdenticalEquals()
                && FallibleConditions.isSafeOver(column, table);
    }

    private boolean pays(LocatedFrom rows, List<Column> used) {
        MoveEstimates sizes = planning.sizes;
        double count = sizes.rows(rows);
        return count >= LEAST_ROWS
                && sizes.groups(rows, List.copyOf(used)) * sizes.workers() * LEAST_ROWS_PER_GROUP <= count
                && sizes.rows(new LocatedFrom(Objects.requireNonNull(select.from()), Locus.strewn())
                                .filter(select.where()))
                        >= count * LEAST_KEPT;
    }

    /** @param above the block's keys and conditions, with the stub in the table's place */
    private Select rewritten(Select above, From stub, LocatedFrom rows, List<Column> used) {
        TwoStageAggregates split = new TwoStageAggregates(
                planning,
                rows,
                rows.select(LocatedFrom.concat(used, aggregates)).withGrouping(new Query.Grouping(used.size())));
        From.Derived partial = (From.Derived) split.firstStage().from();
        List<Expr> second = split.secondStage(partial.columns());
        Select joined = (Select)
                new Rewriter() {
                    @Override
                    public From from(From from) {
                        return from.equals(stub) ? partial : super.from(from);
                    }

                    @Override
                    public Expr expr(Expr expr) {
                        return expr instanceof Column && used.contains(expr)
                                ? second.get(used.indexOf(expr))
                                : super.expr(expr);
                    }
                }.query(above);

        List<Expr> formulas = second.subList(used.size(), second.size());
        List<Call> totals = Contents.of(formulas).calls().stream()
                .filter(Call::isAggregate)
                .distinct()
                .toList();
        From.Derived groups = planning.aliases.derive(
                joined.withOutputs(LocatedFrom.concat(joined.outputs(), totals)).withGrouping(select.grouping()),
                "groups");
        Map<Expr, Expr> names = new HashMap<>();
        for (int i = 0; i < totals.size(); i++) {
            names.put(totals.get(i), groups.columns().get(keys.size() + i));
        }
        return new Select(
                LocatedFrom.concat(
                        groups.columns().subList(0, keys.size()),
                        Rewriter.replacing(names).exprs(formulas)),
                groups,
                List.of());
    }
}
