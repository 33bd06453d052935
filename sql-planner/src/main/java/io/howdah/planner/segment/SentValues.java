package io.howdah.planner.segment;

import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.SentInput;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.rewrite.GuardBranches;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.Expr.Column;
import io.howdah.sql.tree.Expr.SubLink;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Query.Finish;
import io.howdah.sql.tree.Query.Select;
import io.howdah.sql.tree.Rewriter;
import io.howdah.sql.tree.ValueType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Adds the stages that compute what segments are sent: the value of a subquery, the rows of an IN, or a join's keys. */
final class SentValues {
    private static final String WHY = "foreign segments are sent these values";
    private static final Expr TOO_MANY = new Expr.Text(Integer.toString(SentInput.MOST_ROWS + 1));

    private final PlanDraft planning;
    private final UnaryOperator<Query> carve;
    private final Map<Expr, Sent> subqueries = new HashMap<>();
    private final Map<Integer, Sent> keys = new HashMap<>();
    private final Map<String, Query> stored = new HashMap<>();

    /**
     * @param place stands for it in a tree
     * @param all every row of an IN, for when they are too many to send
     */
    record Sent(
            SentInput input,
            Expr.Parameter place,
            Expr.Parameter error,
            @Nullable LocatedFrom all) {}

    /** @param carve adds the stages that read a query's foreign tables, and gives what is left of it */
    SentValues(PlanDraft planning, UnaryOperator<Query> carve) {
        this.planning = planning;
        this.carve = carve;
    }

    /** For an expression with subqueries and no columns. */
    Sent value(Expr expr) {
        Sent sent = subqueries.get(expr);
        if (sent == null) {
            sent = sent(keep(plan(new Select(List.of(expr), null, List.of()))), true, null);
            subqueries.put(expr, sent);
        }
        return sent;
    }

    Sent rows(SubLink link) {
        Sent sent = subqueries.get(link);
        if (sent == null) {
            Query query = link.query();
            if (RemoteFinder.readsSegments(Contents.of(query))) {
                query = Select.all(planning.aliases.derive(query, "wanted")).withFinish(Finish.DISTINCT);
            }
            LocatedFrom all = keep(plan(query));
            sent = sent(all.locus().isOnWorkers() ? gatherFirst(all) : all, false, all);
            subqueries.put(link, sent);
        }
        return sent;
    }

    /** Null unless they have been {@link #addKeys added}. */
    @Nullable
    Sent keys(Hint.Keys hint) {
        return keys.get(hint.source());
    }

    /** @param source the rows that have the keys, with inputs in place of any foreign tables */
    void addKeys(Hint.Keys hint, KeySource source, List<Expr> values) {
        if (keys.containsKey(hint.source())) {
            return;
        }
        // A LIMIT may pick other rows the second time, so the statement must read the very rows that gave the keys.
        if (source.from() instanceof From.Derived derived
                && !KeySource.isRepeatable(Contents.of(derived))
                && !stored.containsKey(derived.alias())) {
            LocatedFrom once = keep(planCarved(derived.query()));
            stored.put(derived.alias(), once.select(StageBuilder.columns(once)));
        }
        LocatedFrom rows = planCarved(new Select(values, source.from(), source.filters()));
        keys.put(hint.source(), sent(gatherFirst(rows), false, null));
    }

    /** Has subqueries read the rows that have been computed for them. */
    Rewriter readingStored() {
        return new Rewriter() {
            @Override
            public From from(From from) {
                return from instanceof From.Derived derived && stored.containsKey(derived.alias())
                        ? derived.with(stored.get(derived.alias()))
                        : super.from(from);
            }
        };
    }

    /** Lets workers evaluate what segments would have been sent. An error in computing that is raised if it is needed. */
    Rewriter onWorkers() {
        return new Rewriter() {
            private final Set<Expr> conditions = new HashSet<>();

            @Override
            public Query query(Query query) {
                conditions.addAll(query instanceof Select select ? select.where() : List.of());
                return super.query(query);
            }

            @Override
            public From from(From from) {
                conditions.addAll(from instanceof From.Join join ? join.on() : List.of());
                return super.from(from);
            }

            @Override
            public Expr expr(Expr expr) {
                Sent sent = subqueries.get(expr);
                if (sent == null) {
                    return super.expr(expr);
                }
                if (sent.all == null || !(expr instanceof SubLink link)) {
                    return GuardBranches.guard(sent.error, sent.place);
                }
                List<Column> columns = StageBuilder.columns(sent.all);
                LocatedFrom rows = planning.broadcast(
                        planning.place(
                                new LocatedQuery(
                                        sent.all.select(columns),
                                        sent.all.locus().project(List.of())),
                                "sub"),
                        List.of(),
                        WHY);
                Expr test = new SubLink(
                        link.kind(), exprs(link.test()), link.operator(), rows.select(StageBuilder.columns(rows)));
                // Inside CASE, PostgreSQL could not make a join of it.
                return conditions.contains(expr) ? test : GuardBranches.guard(sent.error, test);
            }
        };
    }

    private LocatedFrom plan(Query query) {
        return planCarved(carve.apply(query));
    }

    private LocatedFrom planCarved(Query query) {
        Query guarded = new GuardBranches(planning.catalog, planning.sessionValues)
                .query(readingStored().query(query));
        return planning.place(new QueryPlanner(planning).plan(guarded), "sent");
    }

    private LocatedFrom keep(LocatedFrom rows) {
        return planning.stages.send(
                rows.locus().isOnWorkers() ? rows : planning.gather(rows, ""), new Output.Keep(), null, WHY);
    }

    /** A server that has too many different rows gives enough of them to show it. */
    private LocatedFrom gatherFirst(LocatedFrom rows) {
        Select first = rows.select(StageBuilder.columns(rows)).withFinish(Finish.DISTINCT.withLimit(null, TOO_MANY));
        LocatedFrom few = planning.place(new LocatedQuery(first, rows.locus().project(List.of())), "sent");
        return few.locus().isOnWorkers() ? planning.stages.send(few, new Output.Broadcast(), null, WHY) : keep(few);
    }

    private Sent sent(LocatedFrom onCatalog, boolean oneValue, @Nullable LocatedFrom all) {
        List<Column> columns = StageBuilder.columns(onCatalog);
        From.Moved input = (From.Moved) onCatalog.from();
        List<String> types = planning.types.toStore(columns, input.source()).stream()
                .map(ValueType::sql)
                .toList();
        Expr.Parameter place = planning.sessionValues.reserve(types.getFirst());
        Expr.Parameter error = planning.sessionValues.reserve("text[]");
        Stage reader = planning.stages.guarded(
                onCatalog
                        .select(columns)
                        .withFinish(oneValue ? Finish.NONE : Finish.DISTINCT.withLimit(null, TOO_MANY)),
                new StageBuilder.Parts(
                        Stage.Role.READ, new Sites.Catalog(), new Output.Client(columns.size(), 0, null), null),
                error.number());
        return new Sent(
                new SentInput(input.id(), reader, types, error.number(), oneValue ? place.number() : null),
                place,
                error,
                all);
    }
}
