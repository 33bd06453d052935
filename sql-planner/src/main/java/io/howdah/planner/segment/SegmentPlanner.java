package io.howdah.planner.segment;

import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.FinishPlanner;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.rewrite.GuardBranches;
import io.howdah.planner.segment.CutFetches.Fetch;
import io.howdah.planner.segment.RemoteFinder.Whole;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives foreign segments all that they can do of a statement, as its first stages. What is left reads those stages'
 * rows as inputs, and is planned like any other statement.
 */
public final class SegmentPlanner {
    private final PlanDraft planning;
    private final SegmentEstimates sizes;
    private final OfferKeys offers;
    private final SentValues values;
    private final CutFetches cuts;

    public SegmentPlanner(PlanDraft planning) {
        this.planning = planning;
        this.sizes = new SegmentEstimates(planning);
        this.offers = new OfferKeys(planning, sizes);
        this.values = new SentValues(planning, query -> (Query) fetchAll(query));
        this.cuts = new CutFetches(planning, true, this::isSendable);
    }

    private boolean isSendable(Query subquery) {
        return planning.mode != PlanDraft.Mode.GATHER && !offers.awaitsOuterRows(subquery);
    }

    private Statement withHints(Statement statement) {
        return planning.mode == PlanDraft.Mode.GATHER ? statement : offers.statement(statement);
    }

    /** Adds the stages of a query whose rows can stream from the segments to the client, if this is such a query. */
    public boolean streams(Statement statement) {
        if (!(withHints(statement) instanceof Select select)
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
                || !(cuts.finder.findFor(select.from(), where) instanceof Whole(RemoteFrom rows))
                || !where.isEmpty()) {
            return false;
        }
        PortableSql portable = cuts.finder.values(rows.from());
        if (!CutFetches.sorts(select, portable)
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
        return fetchAll(withHints(planning.mode == PlanDraft.Mode.GATHER ? statement : afterCtes(statement)));
    }

    /** Computes the first common table expressions now, so that segments can be sent their values. */
    private Statement afterCtes(Statement statement) {
        List<Query.Cte> ctes = switch (statement) {
            case Query.With with -> with.ctes();
            case Statement.WriteWith with -> with.ctes();
            default -> List.of();
        };
        if (ctes.isEmpty()
                || !(ctes.getFirst().body() instanceof Query body)
                || Contents.of(body).isCorrelated()
                || !KeySource.hasNoEffects(Contents.of(body))) {
            return statement;
        }
        Query.Cte first = ctes.getFirst();
        List<Query.Cte> others = ctes.subList(1, ctes.size());
        Statement rest = switch (statement) {
            case Query.With with ->
                others.isEmpty() ? with.body() : new Query.With(others, with.recursive(), with.body());
            case Statement.WriteWith with ->
                others.isEmpty() ? with.write() : new Statement.WriteWith(others, with.recursive(), with.write());
            default -> statement;
        };
        Statement carved = planning.stages.within(planning.lending.fence(first.name()), () -> carve(body));
        Statement guarded = new GuardBranches(planning.catalog, planning.sessionValues).statement(carved);
        return afterCtes(new QueryPlanner(planning)
                .withCtes(List.of(new Query.Cte(first.name(), first.columns(), guarded, first.clauses())), rest));
    }

    private Statement fetchAll(Statement statement) {
        Statement rest = cuts.statement(statement);
        FetchOrder order = new FetchOrder(planning, rest, cuts.takeFetches(), offers, sizes);
        for (FetchOrder.Next next = order.next(); next != null; next = order.next()) {
            FetchOrder.Next current = next;
            planning.stages.within(next.fence(), () -> {
                current.keys().forEach(keys -> values.addKeys(keys.hint(), keys.source(), keys.values()));
                supply(current.input(), current.fetch(), rest);
                return true;
            });
        }
        return values.readingStored().statement(rest);
    }

    private void supply(From.Moved input, Fetch fetch, Statement reader) {
        Set<String> aliases = Contents.aliases(input);
        List<Column> columns = Contents.of(reader).columns().stream()
                .filter(column -> aliases.contains(column.alias()))
                .toList();
        Query query = fetch.query().apply(columns.isEmpty() ? List.of(Expr.Text.TRUE) : columns);
        planning.stages.supply(
                input,
                columns,
                fetch.route() instanceof Output.Keep ? Locus.strewn() : Locus.catalog(),
                send -> stage(fetch.rows(), query, send));
    }

    private Stage stage(RemoteFrom rows, Query query, Output output) {
        Sites.Segments sites = SegmentSql.sites(planning, values, rows, query);
        Sites.Scan first = sites.scans().getFirst();
        boolean certain =
                first.query().probes().isEmpty() && first.query().sql().inputs().isEmpty();
        List<Relation> tables = Contents.of(query).tables().stream()
                .map(From.Table::relation)
                .filter(Relation::isForeign)
                .distinct()
                .toList();
        return new Stage(
                Stage.Role.READ,
                certain
                        ? sites
                        : new Sites.Segments(sites.scans(), sites.chosen(), sites.sent(), fallback(query, output)),
                first.sql(),
                output,
                tables,
                Stage.Reads.NOTHING,
                Stage.WorkerCode.NONE,
                null,
                null,
                sites.sent().stream()
                        .map(sent -> sent.reader().rights())
                        .findFirst()
                        .orElse(""));
    }

    /** A worker may run the query over the rows of several segments at once, since its reader merges those anyway. */
    private List<Stage> fallback(Query query, Output output) {
        int first = planning.stages.size();
        CutFetches plain = new CutFetches(planning, false, this::isSendable);
        Query cut = plain.query(query);
        Query rest = values.onWorkers().query(cut);
        Map<Integer, Fetch> fetches = plain.takeFetches();
        for (From.Moved input : Contents.of(cut).moved()) {
            Fetch fetch = fetches.get(input.id());
            if (fetch != null) {
                supply(input, fetch, rest);
            }
        }
        planning.stages.add(
                rest,
                new StageBuilder.Parts(Stage.Role.READ, new Sites.Workers(planning.catalog.workers()), output, null));
        return planning.stages.takeFrom(first);
    }
}
