package io.howdah.planner.relational;

import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.rewrite.NarrowSharedRows;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.ShortenedSources;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.planner.write.RowLockPlanner;
import io.howdah.planner.write.WritePlanner;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.ArrayList;
import java.util.List;

/** Plans a query that uses no column from outside itself, from its tables upwards. */
public final class QueryPlanner {
    private final PlanDraft planning;

    /** What takes a query's rows. */
    public enum Reader {
        /** The coordinator, which can merge sorted streams. */
        CLIENT,
        /** Another query, which may see their order. */
        ORDERED,
        /** Another query, which cannot. */
        UNORDERED
    }

    public QueryPlanner(PlanDraft planning) {
        this.planning = planning;
    }

    public LocatedQuery plan(Query query) {
        return plan(query, Reader.ORDERED);
    }

    public LocatedQuery plan(Query query, Reader reader) {
        // Rows that only the catalog can hold are not stored between stages.
        boolean gathers = planning.mode == PlanDraft.Mode.GATHER
                && Contents.of(query).writes().isEmpty();
        if (query instanceof Query.With with
                && (!isRecursive(with.ctes()) || !Contents.of(query).writes().isEmpty())
                && !gathers) {
            return plan((Query) withCtes(with.ctes(), with.body()), reader);
        }
        if (query instanceof Select select && !select.locks().isEmpty()) {
            return new RowLockPlanner(planning).plan(select);
        }
        if (planning.mode == PlanDraft.Mode.GATHER || query instanceof Query.With) {
            String why = planning.mode == PlanDraft.Mode.GATHER
                    ? "a value has no type that can be stored"
                    : "the query is recursive";
            return new LocatedQuery(SubqueryLocalizer.onCatalog(planning, why).inside(query), Locus.catalog());
        }
        return switch (query) {
            case Select select ->
                select(AggregateBeforeJoin.apply(planning, select).orElse(select), reader);
            case Query.SetOperation operation -> new SetOperationPlanner(planning).plan(operation);
            default -> values(query);
        };
    }

    static boolean isRecursive(List<Query.Cte> ctes) {
        return ctes.stream().anyMatch(cte -> Contents.of(cte.body()).free().contains(cte.name()));
    }

    /** Gives each common table expression a stage, and returns the body with inputs in place of its references. */
    public Statement withCtes(List<Query.Cte> ctes, Statement body) {
        List<Query.Cte> rest = new ArrayList<>(ctes);
        Statement statement = body;
        while (!rest.isEmpty()) {
            Query.Cte cte = rest.removeFirst();
            boolean unread = !Contents.of(statement).free().contains(cte.name())
                    && rest.stream()
                            .noneMatch(later -> Contents.of(later.body()).free().contains(cte.name()));
            if (cte.body() instanceof Query && unread) {
                continue;
            }
            List<Statement> readers =
                    LocatedFrom.concat(rest.stream().map(Query.Cte::body).toList(), List.of(statement));
            int firstStep = planning.stages.size();
            LocatedQuery rows = switch (cte.body()) {
                case Query query ->
                    planning.stages.within(
                            planning.lending.fence(cte.name()),
                            () -> stored(isRecursive(List.of(cte)) ? whole(cte) : narrowed(cte, query, readers)));
                case Write write -> new WritePlanner(planning).asCte(write);
                case Statement.WriteWith with ->
                    new WritePlanner(planning).asCte((Write) withCtes(with.ctes(), with.write()));
            };
            if (unread && planning.writes.isStepped()) {
                planning.stages.postponeFrom(firstStep);
            }
            Rewriter substitution = new Rewriter() {
                @Override
                public From from(From from) {
                    return from instanceof From.CteReference reference
                                    && reference.name().equals(cte.name())
                            ? new From.Derived(rows.query(), reference.alias(), reference.columns(), false)
                            : super.from(from);
                }
            };
            rest.replaceAll(substitution::cte);
            statement = substitution.statement(statement);
        }
        return statement;
    }

    /** No condition of a reader's may see the rows that a view's owner does. */
    private Query narrowed(Query.Cte cte, Query body, List<Statement> readers) {
        return planning.lending.fence(cte.name()).isEmpty()
                ? NarrowSharedRows.apply(cte.name(), body, readers, planning)
                : body;
    }

    /** All rows of a recursive query that a write reads. */
    private Query whole(Query.Cte cte) {
        if (!cte.clauses().isEmpty()) {
            throw SqlError.unsupported(
                    "SEARCH and CYCLE are not supported in a write to or from a distributed table",
                    "Put the recursive query inside a subquery.");
        }
        String alias = planning.aliases.fresh("all");
        List<Expr.Column> columns = cte.columns().stream()
                .map(name -> new Expr.Column(alias, name, null))
                .toList();
        return new Query.With(
                List.of(cte), true, new Select(columns, new From.CteReference(cte.name(), alias, columns), List.of()));
    }

    private LocatedQuery stored(Query query) {
        LocatedFrom rows = planning.place(plan(query), "shared");
        LocatedFrom kept = planning.stages.send(
                rows.locus().isOnWorkers() ? rows : planning.gather(rows, ""),
                new Output.Keep(),
                null,
                "it is computed once and read more than once");
        List<Expr> columns = List.copyOf(StageBuilder.columns(kept));
        return new LocatedQuery(
                ShortenedSources.ifLong(kept, planning).select(columns),
                kept.locus().project(columns));
    }

    private LocatedQuery select(Select select, Reader reader) {
        SubqueryPlanner subqueries = new SubqueryPlanner(planning);
        LocatedFrom rows = select.from() == null
                ? subqueries.filter(new LocatedFrom(planning.oneRow(), Locus.replicated()), select.where())
                : new JoinPlanner(planning).plan(select.from(), select.where());
        List<Expr> own = select.ownExprs();
        List<Expr.Window> windows = select.windows();
        rows = subqueries.prepare(rows, own, windows.isEmpty());
        if (planning.mode != PlanDraft.Mode.SHARD_LOCAL) {
            rows = forWindows(rows, windows);
            List<Expr> distinctOn = select.finish().distinctOn();
            if (distinctOn != null && !distinctOn.isEmpty() && Contents.of(own).returnsSet()) {
                // PostgreSQL may expand the sets after DISTINCT ON, so that must not be applied twice.
                rows = planning.gather(rows, "DISTINCT ON is combined with a function that returns a set");
            }
        }
        if (select.grouping() != null && planning.mode != PlanDraft.Mode.SHARD_LOCAL) {
            return new AggregatePlanner(planning).plan(select, rows);
        }
        Select placed = subqueries.over(rows, select);
        if (planning.mode == PlanDraft.Mode.SHARD_LOCAL) {
            return new LocatedQuery(placed, rows.locus().project(placed.outputs()));
        }
        return new FinishPlanner(planning).plan(placed, rows, reader);
    }

    /** Each partition of each window must be on one server. */
    private LocatedFrom forWindows(LocatedFrom rows, List<Expr.Window> windows) {
        if (windows.stream().allMatch(window -> rows.locus().groupsBy(window.partition()))) {
            return rows;
        }
        List<Expr> shared = windows.getFirst().partition().stream()
                .filter(key ->
                        windows.stream().allMatch(window -> window.partition().contains(key)))
                .toList();
        return planning.bringTogether(
                rows,
                shared,
                "a window is not partitioned by the distribution key: " + KeyNames.ofGroups(shared, rows));
    }

    private LocatedQuery values(Query values) {
        Contents contents = Contents.of(values);
        LocatedFrom home =
                new LocatedFrom(planning.oneRow(), contents.needsCatalog() ? Locus.catalog() : Locus.replicated());
        return new LocatedQuery(
                contents.hasSubLink()
                        ? new SubqueryPlanner(planning).beside(home).query(values)
                        : values,
                home.locus());
    }
}
