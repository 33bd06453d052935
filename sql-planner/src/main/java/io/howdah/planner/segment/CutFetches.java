package io.howdah.planner.segment;

import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.relational.FinishPlanner;
import io.howdah.planner.relational.TwoStageAggregates;
import io.howdah.planner.segment.RemoteFinder.Part;
import io.howdah.planner.segment.RemoteFinder.Whole;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Query.SortKey;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts an input in place of each largest part of a statement that segments can compute.
 *
 * <pre>
 * SELECT k, avg(x) FROM f WHERE x > 0 GROUP BY k   becomes
 * SELECT k, sum(s) / sum(n) FROM segments(SELECT k, sum(x) s, count(x) n FROM f WHERE x > 0 GROUP BY k) GROUP BY k
 * </pre>
 */
final class CutFetches extends Rewriter {
    private static final String WHY = "the rows are on foreign segments";

    final RemoteFinder finder;

    private final PlanDraft planning;
    private final boolean checked;
    private final Map<Integer, Fetch> fetches = new HashMap<>();

    /**
     * An input that segments fill.
     *
     * @param query what they run, given the columns that the statement reads
     */
    record Fetch(RemoteFrom rows, Output.Route route, Function<List<? extends Expr>, Select> query) {}

    /**
     * @param checked false for a fallback, which any segment can run, and whose rows all stay on the workers
     * @param sendable the subqueries that may run before the segments do
     */
    CutFetches(PlanDraft planning, boolean checked, Predicate<Query> sendable) {
        this.planning = planning;
        this.checked = checked;
        this.finder = new RemoteFinder(
                planning,
                checked,
                sendable,
                rows -> input(new Fetch(rows, new Output.Keep(), rows::select), rows.from(), rows.where()));
    }

    /** Those since the last call, by their inputs. Some were only tried, and nothing reads those. */
    Map<Integer, Fetch> takeFetches() {
        Map<Integer, Fetch> taken = Map.copyOf(fetches);
        fetches.clear();
        return taken;
    }

    private From.Moved input(Fetch fetch, From source, List<Expr> where) {
        From.Moved moved = planning.move(
                new LocatedFrom(source, Locus.strewn()).filter(where), fetch.route(), null, List.of(), WHY);
        fetches.put(moved.id(), fetch);
        return moved;
    }

    /** A fallback's subqueries have their stages already. */
    @Override
    public Expr expr(Expr expr) {
        return checked ? super.expr(expr) : expr;
    }

    @Override
    public Query query(Query query) {
        return super.query(
                query instanceof Select select && select.from() != null ? block(select, select.from()) : query);
    }

    @Override
    public Write write(Write write) {
        if (write instanceof Write.Change change && change.from() != null) {
            List<Expr> where = new ArrayList<>(change.where());
            From from = finder.fetched(finder.findFor(change.from(), where));
            return super.write(
                    new Write.Change(change.target(), change.assignments(), from, where, change.returning()));
        }
        if (write instanceof Write.Merge merge) {
            List<Expr> hints =
                    new ArrayList<>(merge.on().stream().filter(Hint::is).toList());
            List<Expr> on =
                    merge.on().stream().filter(condition -> !Hint.is(condition)).toList();
            From source = finder.fetched(finder.findFor(merge.source(), hints));
            return super.write(new Write.Merge(merge.target(), source, on, merge.whens(), merge.returning()));
        }
        return super.write(write);
    }

    private Select block(Select select, From from) {
        refuseLocks(select, from);
        List<Expr> where = new ArrayList<>(select.where());
        Part part = finder.findFor(from, where);
        Select reduced = null;
        if (part instanceof Whole(RemoteFrom rows) && where.isEmpty() && planning.mode != PlanDraft.Mode.GATHER) {
            reduced = select.grouping() != null ? aggregated(select, rows) : thinned(select, rows);
        }
        return reduced != null ? reduced : select.withSource(finder.fetched(part), where);
    }

    private static void refuseLocks(Select select, From from) {
        for (From.Named leaf : Contents.leaves(from)) {
            if (select.locks().stream().anyMatch(lock -> lock.alias().equals(leaf.alias()))
                    && RemoteFinder.readsSegments(Contents.of(leaf))) {
                throw SqlError.unsupported(
                        "the rows of a foreign table cannot be locked", "Name the other tables after FOR UPDATE OF.");
            }
        }
    }

    /** Has the segments run the first stage of the block's aggregates, and the catalog the second; null if they cannot. */
    private @Nullable Select aggregated(Select select, RemoteFrom rows) {
        if (!checked
                || !rows.aliases().containsAll(Contents.of(select.outputs()).free())) {
            return null;
        }
        TwoStageAggregates split = new TwoStageAggregates(
                planning, new LocatedFrom(rows.from(), Locus.strewn()).filter(rows.where()), select);
        if (split.unsplittable().isPresent()) {
            return null;
        }
        From.Derived partial = (From.Derived) split.firstStage().from();
        Select first = (Select) partial.query();
        if (!finder.values(rows.from()).acceptsAll(first.outputs())) {
            return null;
        }

        Fetch fetch = new Fetch(rows, new Output.Broadcast(), columns -> new Select(columns, partial, List.of()));
        return select.withOutputs(split.secondStage(partial.columns()))
                .withSource(input(fetch, partial, List.of()), List.of());
    }

    /** Has the segments leave out rows that the block's DISTINCT or LIMIT would; null if they cannot. */
    private @Nullable Select thinned(Select select, RemoteFrom rows) {
        Finish finish = select.finish();
        PortableSql portable = finder.values(rows.from());
        Expr enough = FinishPlanner.enoughRows(finish);
        Fetch fetch;
        if (List.of().equals(finish.distinctOn())
                && select.outputs().stream().allMatch(output -> output instanceof Column && portable.accepts(output))) {
            fetch = new Fetch(
                    rows, new Output.Keep(), columns -> rows.select(columns).withFinish(Finish.DISTINCT));
        } else if (enough != null
                && finish.distinctOn() == null
                && select.windows().isEmpty()
                && !Contents.of(select.ownExprs()).returnsSet()
                && sorts(select, portable)) {
            // ORDER BY would take a constant for a column's number.
            List<SortKey> order = finish.order().stream()
                    .map(key -> new SortKey(select.resolve(key.value()), key.direction()))
                    .filter(key -> !Contents.of(key.value()).isConstant())
                    .toList();
            if (finish.withTies() && order.isEmpty()) {
                return null;
            }
            fetch = new Fetch(
                    rows,
                    checked ? new Output.Broadcast() : new Output.Keep(),
                    columns -> rows.select(columns)
                            .withFinish(finish.withOrder(order).withLimit(null, enough)));
        } else {
            return null;
        }
        return select.withSource(input(fetch, rows.from(), rows.where()), List.of());
    }

    static boolean sorts(Select select, PortableSql portable) {
        return select.finish().order().stream()
                .allMatch(key -> portable.sorts(select.resolve(key.value()), key.direction()));
    }
}
