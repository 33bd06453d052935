package io.howdah.planner.segment;

import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.FinishPlanner;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.relational.TwoStageAggregates;
import io.howdah.planner.segment.RemoteFinder.Part;
import io.howdah.planner.segment.RemoteFinder.Whole;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Query.SortKey;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives foreign segments all that they can do of a statement, as its first stages. What is left reads those stages'
 * rows as inputs, and is planned like any other statement.
 *
 * <pre>
 * SELECT k, avg(x) FROM f WHERE x > 0 GROUP BY k   becomes
 * SELECT k, sum(s) / sum(n) FROM segments(SELECT k, sum(x) s, count(x) n FROM f WHERE x > 0 GROUP BY k) GROUP BY k
 * </pre>
 */
public final class SegmentPlanner extends Rewriter {
    private static final String WHY = "the rows are on foreign segments";

    private final PlanDraft planning;
    private final RemoteFinder finder;
    private final Map<Integer, Fetch> fetches = new HashMap<>();

    /**
     * An input that segments fill.
     *
     * @param query what they run, given the columns that the statement reads
     */
    private record Fetch(RemoteFrom rows, Output.Route route, Function<List<? extends Expr>, Select> query) {}

    public SegmentPlanner(PlanDraft planning) {
        this.planning = planning;
        this.finder = new RemoteFinder(
                planning, rows -> input(new Fetch(rows, new Output.Keep(), rows::select), rows.from(), rows.where()));
    }

    /** Adds the one stage of a query whose rows can stream from the segments to the client, if this is such a query. */
    public boolean streams(Statement statement) {
        if (!(statement instanceof Select select)
                || select.from() == null
                || select.grouping() != null
                || !select.locks().isEmpty()) {
            return false;
        }
        Finish finish = select.finish();
        List<Expr> where = new ArrayList<>(select.where());
        if (finish.distinctOn() != null
                || !FinishPlanner.hasConstantLimits(finish)
                || !(planning.options.sortedMerge() || finish.order().isEmpty())
                || !(finder.find(select.from(), where) instanceof Whole(RemoteFrom rows))
                || !where.isEmpty()) {
            return false;
        }
        PortableSql portable = new PortableSql(planning.types, rows.from());
        if (!sorts(select, portable)
                || !select.outputs().stream().allMatch(output -> portable.accepts(output) || isFinalText(output))) {
            return false;
        }
        LocatedQuery planned = new FinishPlanner(planning)
                .plan(
                        select.withSource(rows.from(), rows.where()),
                        new LocatedFrom(rows.from(), Locus.strewn()),
                        QueryPlanner.Reader.CLIENT);
        planning.stages.add(stage(
                rows,
                planned.query(),
                new Output.Client(select.width(), planned.query().width() - select.width(), planned.merge())));
        return true;
    }

    /** A value of a user's type is not one until a server of the cluster has read it from the segment's text. */
    private static boolean isFinalText(Expr output) {
        return output instanceof Column column
                && column.form() == Column.Form.PLAIN
                && column.type() != null
                && ForeignTable.isBuiltIn(column.type())
                && !column.type().sql().equals("regclass");
    }

    /** Adds the segments' stages, and returns what is left to do. */
    public Statement carve(Statement statement) {
        Statement rest = statement(statement);
        Contents contents = Contents.of(rest);
        for (From.Moved moved : contents.moved()) {
            Fetch fetch = Objects.requireNonNull(fetches.get(moved.id()));
            Set<String> aliases = Contents.aliases(moved);
            List<Column> columns = contents.columns().stream()
                    .filter(column -> aliases.contains(column.alias()))
                    .toList();
            Query query = fetch.query().apply(columns.isEmpty() ? List.of(Expr.Text.TRUE) : columns);
            planning.stages.supply(
                    moved,
                    columns,
                    fetch.route() instanceof Output.Keep ? Locus.strewn() : Locus.catalog(),
                    send -> stage(fetch.rows(), query, send));
        }
        return rest;
    }

    private Stage stage(RemoteFrom rows, Query query, Output output) {
        Sites.Segments sites = SegmentSql.sites(planning, rows, query);
        List<Relation> tables = Contents.of(query).tables().stream()
                .map(From.Table::relation)
                .distinct()
                .toList();
        return new Stage(
                Stage.Role.READ,
                sites,
                sites.scans().getFirst().sql(),
                output,
                tables,
                Stage.Reads.NOTHING,
                Stage.WorkerCode.NONE,
                null,
                null,
                "");
    }

    private From.Moved input(Fetch fetch, From source, List<Expr> where) {
        From.Moved moved = planning.move(
                new LocatedFrom(source, Locus.strewn()).filter(where), fetch.route(), null, List.of(), WHY);
        fetches.put(moved.id(), fetch);
        return moved;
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
            From from = finder.fetched(finder.find(change.from(), where));
            return super.write(
                    new Write.Change(change.target(), change.assignments(), from, where, change.returning()));
        }
        if (write instanceof Write.Merge merge) {
            From source = finder.fetched(finder.find(merge.source(), new ArrayList<>()));
            return super.write(new Write.Merge(merge.target(), source, merge.on(), merge.whens(), merge.returning()));
        }
        return super.write(write);
    }

    private Select block(Select select, From from) {
        refuseLocks(select, from);
        List<Expr> where = new ArrayList<>(select.where());
        Part part = finder.find(from, where);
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
        if (!rows.aliases().containsAll(Contents.of(select.outputs()).free())) {
            return null;
        }
        TwoStageAggregates split = new TwoStageAggregates(
                planning, new LocatedFrom(rows.from(), Locus.strewn()).filter(rows.where()), select);
        if (split.unsplittable().isPresent()) {
            return null;
        }
        From.Derived partial = (From.Derived) split.firstStage().from();
        Select first = (Select) partial.query();
        if (!new PortableSql(planning.types, rows.from()).acceptsAll(first.outputs())) {
            return null;
        }

        Fetch fetch = new Fetch(rows, new Output.Broadcast(), columns -> new Select(columns, partial, List.of()));
        return select.withOutputs(split.secondStage(partial.columns()))
                .withSource(input(fetch, partial, List.of()), List.of());
    }

    /** Has the segments leave out rows that the block's DISTINCT or LIMIT would; null if they cannot. */
    private @Nullable Select thinned(Select select, RemoteFrom rows) {
        Finish finish = select.finish();
        PortableSql portable = new PortableSql(planning.types, rows.from());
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
                    new Output.Broadcast(),
                    columns -> rows.select(columns)
                            .withFinish(finish.withOrder(order).withLimit(null, enough)));
        } else {
            return null;
        }
        return select.withSource(input(fetch, rows.from(), rows.where()), List.of());
    }

    private static boolean sorts(Select select, PortableSql portable) {
        return select.finish().order().stream()
                .allMatch(key -> portable.sorts(select.resolve(key.value()), key.direction()));
    }
}
