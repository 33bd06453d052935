package io.howdah.planner.relational;

import io.howdah.planner.plan.Output;
import io.howdah.planner.route.KeyValues;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.canonical.SqlWriter;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Expr.Ordinal;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Query.SortKey;
import io.howdah.sql.tree.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Plans DISTINCT, ORDER BY and LIMIT. Each worker does what it can of them, and the coordinator's merge or a second
 * stage does the rest.
 *
 * <pre>
 * SELECT a FROM t ORDER BY b LIMIT 5 OFFSET 10   becomes   merge(SELECT a, b FROM t ORDER BY b LIMIT 15)
 * </pre>
 */
public final class FinishPlanner {
    private final PlanDraft planning;

    public FinishPlanner(PlanDraft planning) {
        this.planning = planning;
    }

    public LocatedQuery plan(Select select, LocatedFrom rows, QueryPlanner.Reader reader) {
        Finish finish = select.finish();
        Locus locus = rows.locus();
        boolean sorted = !finish.order().isEmpty() && reader != QueryPlanner.Reader.UNORDERED;
        if (!locus.isOnWorkers()) {
            boolean ordered = locus instanceof Locus.OnCatalog && sorted;
            return new LocatedQuery(select, ordered ? new Locus.OnCatalog(true) : locus);
        }
        List<Expr> distinctOn = finish.distinctOn();
        List<Expr> distinctBy = distinctOn == null || distinctOn.isEmpty()
                ? select.outputs()
                : distinctOn.stream().map(select::resolve).toList();
        boolean spansWorkers = distinctOn != null && !locus.groupsBy(distinctBy);
        if (!spansWorkers && !sorted && keepsEveryRow(finish)) {
            return new LocatedQuery(select, locus.project(select.outputs()));
        }

        // The workers' rows get a column for everything that the rest is done by.
        List<Expr> outputs = new ArrayList<>(select.outputs());
        Finish numbered = finish.withOrder(finish.order().stream()
                        .map(key -> new SortKey(ordinal(key.value(), outputs), key.direction()))
                        .toList())
                .withDistinctOn(
                        distinctOn == null
                                ? null
                                : distinctOn.stream()
                                        .map(item -> ordinal(item, outputs))
                                        .toList());
        Select wide = select.withOutputs(outputs);
        Expr enough = enoughRows(finish);
        Finish partial = numbered.withLimit(null, enough);
        if (reader == QueryPlanner.Reader.CLIENT && !spansWorkers && canMerge(finish)) {
            return new LocatedQuery(wide.withFinish(partial), Locus.strewn(), merge(wide, numbered));
        }
        boolean sorts = enough != null || (distinctOn != null && !distinctOn.isEmpty());
        LocatedFrom first = planning.place(
                new LocatedQuery(wide.withFinish(sorts ? partial : partial.withOrder(List.of())), Locus.strewn()),
                "partial");
        List<Column> columns = StageBuilder.columns(first);
        Finish rest = named(spansWorkers ? numbered : numbered.withDistinctOn(null), columns, select.width());
        Select second = new Select(columns.subList(0, select.width()), null, List.of()).withFinish(rest);
        String why = spansWorkers
                ? "DISTINCT is not on the distribution key: " + KeyNames.ofGroups(distinctBy, rows)
                : "an order or a limit spans all workers";
        LocatedFrom moved;
        if (spansWorkers && enough == null && isMany(rows, distinctBy)) {
            List<Expr> by = Objects.requireNonNull(rest.distinctOn()).stream()
                    .map(second::resolve)
                    .toList();
            moved = planning.bringTogether(first, by.isEmpty() ? second.outputs() : by, why);
        } else {
            moved = planning.gather(first, why);
        }
        return plan(second.withSource(moved.from(), List.of()), moved, reader);
    }

    /** A bare OFFSET 0 is how ORMs ask for no offset, and how users keep PostgreSQL from merging a subquery. */
    private static boolean keepsEveryRow(Finish finish) {
        return finish.count() == null
                && (finish.offset() == null || finish.offset().equals(new Expr.Text("0")));
    }

    private boolean isMany(LocatedFrom rows, List<Expr> distinctBy) {
        boolean groupable = distinctBy.stream()
                .map(Contents::of)
                .allMatch(contents -> contents.calls().stream().allMatch(call -> call.window() == null));
        return !groupable || planning.sizes.hasManyGroups(rows, distinctBy);
    }

    private static Expr ordinal(Expr item, List<Expr> outputs) {
        if (item instanceof Ordinal) {
            return item;
        }
        if (!outputs.contains(item)) {
            outputs.add(item);
        }
        return new Ordinal(outputs.indexOf(item));
    }

    /** The second stage does not output the extra columns, so it names them. */
    private static Finish named(Finish finish, List<Column> columns, int width) {
        List<Expr> names = IntStream.range(0, columns.size())
                .<Expr>mapToObj(i -> i < width ? new Ordinal(i) : columns.get(i))
                .toList();
        List<Expr> distinctOn = finish.distinctOn();
        return finish.withOrder(finish.order().stream()
                        .map(key -> new SortKey(names.get(((Ordinal) key.value()).index()), key.direction()))
                        .toList())
                .withDistinctOn(
                        distinctOn == null
                                ? null
                                : distinctOn.stream()
                                        .map(item -> names.get(((Ordinal) item).index()))
                                        .toList());
    }

    /** How many rows one worker may have to give; null if that is all of them, or not known beforehand. */
    public static @Nullable Expr enoughRows(Finish finish) {
        Expr count = finish.count();
        Expr offset = finish.offset();
        if (count == null || !hasConstantLimits(finish)) {
            return null;
        }
        // LEAST and GREATEST pass over NULL, which here means no limit.
        return offset == null
                ? count
                : Expr.of(
                        "LEAST((?)::bigint::numeric + GREATEST((?)::bigint, 0), 9223372036854775807)::bigint",
                        count,
                        offset);
    }

    public static boolean hasConstantLimits(Finish finish) {
        return Contents.of(limits(finish)).isConstant();
    }

    private boolean canMerge(Finish finish) {
        return hasConstantLimits(finish)
                && (planning.options.sortedMerge() || finish.order().isEmpty());
    }

    private Output.Merge merge(Select wide, Finish finish) {
        List<Integer> positions = finish.order().stream()
                .map(key -> ((Ordinal) key.value()).index())
                .toList();
        List<ValueType> types = planning.types.toStore(
                positions.stream().map(wide.outputs()::get).toList(), wide.from());
        List<Output.MergeKey> keys = IntStream.range(0, positions.size())
                .mapToObj(i -> new Output.MergeKey(
                        positions.get(i), types.get(i), finish.order().get(i).direction()))
                .toList();
        List<Expr> limits = limits(finish).stream()
                .<Expr>map(limit -> new Expr.Cast(limit, "bigint"))
                .toList();
        Output.Limits given = new Output.Limits(
                KeyValues.simple(limits), SqlWriter.whole(new Select(limits, null, List.of())), finish.withTies());
        return new Output.Merge(keys, finish.limits() ? given : null, true);
    }

    /** The offset and the count. */
    private static List<Expr> limits(Finish finish) {
        return List.of(
                Objects.requireNonNullElse(finish.offset(), Expr.Text.NULL),
                Objects.requireNonNullElse(finish.count(), Expr.Text.NULL));
    }
}
