package io.howdah.planner;

import io.howdah.model.ErrorFields;
import io.howdah.model.Placement;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.relational.QueryPlanner;
import io.howdah.planner.rewrite.GuardBranches;
import io.howdah.planner.rewrite.PruneColumns;
import io.howdah.planner.rewrite.SameKeys;
import io.howdah.planner.rewrite.SampleByFilter;
import io.howdah.planner.rewrite.SessionValues;
import io.howdah.planner.rewrite.UseStandIns;
import io.howdah.planner.route.ClaimRouter;
import io.howdah.planner.route.KeyRouter;
import io.howdah.planner.route.KeyedCalls;
import io.howdah.planner.route.ListParameters;
import io.howdah.planner.route.SettingCalls;
import io.howdah.planner.segment.RemoteFinder;
import io.howdah.planner.segment.SegmentPlanner;
import io.howdah.planner.stage.ExpressionTypes;
import io.howdah.planner.stage.Lending;
import io.howdah.planner.stage.LocatedFrom;
import io.howdah.planner.stage.LocatedQuery;
import io.howdah.planner.stage.Locus;
import io.howdah.planner.stage.PlanDraft;
import io.howdah.planner.stage.StageBuilder;
import io.howdah.planner.write.CallOrder;
import io.howdah.planner.write.ChangePlanner;
import io.howdah.planner.write.CursorPositions;
import io.howdah.planner.write.InsertPlanner;
import io.howdah.planner.write.ShardBatchPlanner;
import io.howdah.planner.write.StatementEffects;
import io.howdah.planner.write.WriteMode;
import io.howdah.planner.write.WriteModes;
import io.howdah.planner.write.WritePlanner;
import io.howdah.planner.write.WritePlanner.Ready;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.tree.Aliases;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Expr;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Statement;
import io.howdah.sql.tree.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns canonical SQL into a plan. It takes the first of these that is right: leave the statement to the catalog, route
 * it whole to one worker, or cut it into stages that keep as much as they can where the rows are.
 */
public final class Planner {
    /** Tells the worker that the statement has its snapshot. As a subquery, it runs once, before anything else. */
    private static final Expr SIGNAL = Expr.of("(SELECT howdah.signal())");

    private final Statement statement;
    private final PlanDraft planning;

    private Planner(Statement statement, PlanDraft planning) {
        this.statement = statement;
        this.planning = planning;
    }

    public static Plan plan(String canonical, Catalog catalog, PlannerOptions options) {
        return plan(canonical, Set.of(), catalog, options);
    }

    /** @param lists the parameters that {@link ListParameters} makes arrays of */
    public static Plan plan(String canonical, Set<Integer> lists, Catalog catalog, PlannerOptions options) {
        Aliases aliases = new Aliases();
        Statement parsed;
        try {
            parsed = StatementParser.parse(canonical, catalog, aliases);
        } catch (SqlError | StackOverflowError e) {
            boolean unreadable = !(e instanceof SqlError error) || error.is(SqlState.FEATURE_NOT_SUPPORTED);
            if (unreadable && !UnreadStatements.needsWorkers(canonical, catalog)) {
                return UnreadStatements.PLAN;
            }
            throw e;
        }
        parsed = lists.isEmpty() ? parsed : new ListParameters(lists).statement(parsed);
        StatementEffects.enforceRestrictions(Contents.of(parsed));
        Statement keyed = KeyedCalls.mark(parsed, catalog);
        Plan onWorker = keyed == null ? null : unlessRefused(() -> plan(keyed, catalog, aliases, options));
        return onWorker != null && onWorker.effects().triggers() == Plan.Triggers.NATIVE
                ? onWorker
                : plan(parsed, catalog, aliases, options);
    }

    private static Plan plan(Statement parsed, Catalog catalog, Aliases aliases, PlannerOptions options) {
        Contents contents = Contents.of(parsed);
        boolean catalogOnly = !RemoteFinder.readsSegments(contents)
                && contents.keyed().isEmpty()
                && contents.tables().stream()
                        .noneMatch(table -> table.relation().isSharded())
                && contents.writes().stream()
                        .noneMatch(write -> write.target().relation().isSharded());
        SessionValues sessionValues = new SessionValues(catalog, options.parameters());
        UseStandIns standIns = new UseStandIns(contents, sessionValues, aliases);
        Statement replaced = standIns.apply(parsed);
        Supplier<Plan> planned = () -> {
            Lending lending = new Lending(
                    catalogOnly ? replaced : SettingCalls.apply(replaced, catalog, sessionValues),
                    options.authors(),
                    aliases);
            boolean scansView =
                    contents.writes().stream().anyMatch(write -> write.target().viewRows() != null);
            Statement pruned = catalogOnly || scansView ? lending.statement() : PruneColumns.apply(lending.statement());
            Statement valued = catalogOnly ? pruned : sessionValues.statement(pruned);
            Statement statement =
                    options.caller() == PlannerOptions.Caller.CURSOR ? CursorPositions.apply(valued) : valued;
            Map<String, ErrorFields> refusals = new HashMap<>();
            Function<Statement, Variant> variantOf = variant -> {
                WriteMode writes = new WriteModes(variant, catalog, options.caller()).choose(lending::mayLend);
                refusals.putAll(new CallOrder(catalog, variant, writes).checkStepped());
                Planner planner = new Planner(
                        variant,
                        new PlanDraft(
                                variant,
                                catalog,
                                aliases,
                                options,
                                sessionValues,
                                writes,
                                lending,
                                PlanDraft.Mode.NORMAL));
                Plan.Body body = catalogOnly ? planner.onCatalog() : planner.body();
                return new Variant(body, writes, body instanceof Plan.Stages ? planner.insertedKeys() : null);
            };
            Bodies bodies = bodies(statement, variantOf, refusals);
            return new Plan(
                    sessionValues.query(),
                    standIns.measurements(),
                    bodies.usual().body(),
                    bodies.sameKey(),
                    StatementEffects.of(
                            contents,
                            options,
                            refusals,
                            true,
                            bodies.usual().writes().isStepped()),
                    bodies.usual().inserted());
        };
        if (!catalogOnly
                || standIns.hasReplaced()
                || contents.readsPlacedView()
                || options.caller() == PlannerOptions.Caller.FOREIGN_KEY) {
            return planned.get();
        }
        boolean needsCluster = contents.hasSteppedCalls()
                || new WriteModes(parsed, catalog, options.caller())
                        .forTriggers()
                        .isPresent();
        // If stepping is refused, the catalog can try by itself. Its seals stop code that really needs more.
        Plan stepped = needsCluster ? unlessRefused(planned) : null;
        boolean oneRow = parsed instanceof Write.Insert insert && insert.hasOneRow();
        return stepped != null && (oneRow || !stepped.effects().refusals().containsKey(Plan.OWN_ROWS))
                ? stepped
                : Plan.onCatalog(
                        Plan.OnCatalog.of(parsed, contents),
                        StatementEffects.of(contents, options, Map.of(), false, false));
    }

    private static @Nullable Plan unlessRefused(Supplier<Plan> planning) {
        try {
            return planning.get();
        } catch (SqlError e) {
            if (e.is(SqlState.FEATURE_NOT_SUPPORTED)) {
                return null;
            }
            throw e;
        }
    }

    private record Variant(
            Plan.Body body, WriteMode writes, @Nullable RoutingKeys inserted) {}

    private record Bodies(Variant usual, Plan.@Nullable SameKey sameKey) {}

    /** An assignment to a distribution key may turn out to change nothing, even where a change is refused. */
    private static Bodies bodies(
            Statement statement, Function<Statement, Variant> variantOf, Map<String, ErrorFields> refusals) {
        Contents contents = Contents.of(statement);
        SameKeys keys = new SameKeys();
        Statement guarded =
                contents.writes().stream().anyMatch(WritePlanner::changesKey) ? keys.statement(statement) : null;
        if (guarded == null || Contents.of(guarded).writes().stream().anyMatch(WritePlanner::changesKey)) {
            return new Bodies(variantOf.apply(statement), null);
        }
        Variant usual;
        try {
            usual = variantOf.apply(statement);
        } catch (SqlError e) {
            if (!e.is(SqlState.FEATURE_NOT_SUPPORTED)) {
                throw e;
            }
            refusals.put(Plan.KEY_CHANGES, e.fields());
            return new Bodies(variantOf.apply(guarded), null);
        }
        // A try that is given up must leave no trace.
        boolean mayTry = keys.isLikely()
                && !contents.has(Routine.Place.SEQUENCE)
                && !contents.has(Routine.Place.CATALOG_VOLATILE);
        Variant same = mayTry || !keys.parameters().isEmpty() ? variantOf.apply(guarded) : null;
        boolean leavesTrace = same != null
                && keys.parameters().isEmpty()
                && (same.writes().isInterrupted()
                        || (same.writes().isStepped() && contents.writes().size() > 1));
        return new Bodies(usual, same == null || leavesTrace ? null : new Plan.SameKey(same.body(), keys.parameters()));
    }

    /** An INSERT that draws from a sequence is not routed, and may still be one tenant's. */
    private @Nullable RoutingKeys insertedKeys() {
        return statement instanceof Write.Insert insert
                        && Contents.of(insert.source()).tables().isEmpty()
                ? new InsertPlanner(planning).keys(insert).orElse(null)
                : null;
    }

    /** The catalog runs all of it, but not in the user's own words. */
    private Plan.Body onCatalog() {
        Contents contents = Contents.of(statement);
        return statement instanceof Query
                        && !planning.lending.hasFences()
                        && contents.writes().isEmpty()
                        && !(contents.locksRows() && contents.hasSteppedCalls())
                ? whole(new Sites.Catalog(), "")
                : spanning("");
    }

    private Plan.Body body() {
        if (RemoteFinder.readsSegments(Contents.of(statement))) {
            return fromSegments();
        }
        String note = "";
        if (planning.writes.isInterrupted() || planning.lending.hasFences()) {
            return spanning(note);
        }
        if (planning.options.shardLocalInserts()
                && !planning.writes.isStepped()
                && statement instanceof Write.Insert insert
                && !(insert.source() instanceof Query.Values)
                && !insert.target().relation().holdsView()) {
            ShardBatchPlanner batches = new ShardBatchPlanner(planning, insert);
            Optional<String> obstacle = batches.obstacle();
            if (obstacle.isEmpty()) {
                return direct(signalling(batches.plan()), "");
            }
            note = "Not run shard by shard: " + obstacle.get();
        }
        List<RoutingKeys> keys = new KeyRouter(planning).keys(statement);
        if (keys == null) {
            return new ClaimRouter(planning, statement)
                    .plan(
                            (narrowed, owners) ->
                                    new Planner(narrowed, planning.of(narrowed)).whole(new Sites.Owners(owners), ""),
                            spanning(note));
        }
        boolean alwaysOneWorker = keys.size() == 1 && keys.getFirst().isOneValue();
        return new Plan.Routed(keys, whole(new Sites.Owners(keys), note), alwaysOneWorker ? null : spanning(note));
    }

    private Plan.Stages whole(Sites owner, String note) {
        if (statement instanceof Write write) {
            return direct(new Ready(write, Stage.Role.DIRECT, owner, null), PlanDraft.Mode.ROUTED, note);
        }
        PlanDraft whole = planning.again(owner instanceof Sites.Owners ? PlanDraft.Mode.ROUTED : PlanDraft.Mode.NORMAL);
        Stage.Role role = Contents.of(statement).locksRows() ? Stage.Role.DIRECT : Stage.Role.READ;
        whole.stages.add(
                statement,
                new StageBuilder.Parts(role, owner, new Output.Client(((Query) statement).width(), 0, null), null));
        return whole.stages.build(note);
    }

    private Plan.Body spanning(String note) {
        if (Contents.of(statement).tables().stream().allMatch(table -> table.sample() == null)) {
            return inStages(note);
        }
        Statement filtered = new SampleByFilter(planning.aliases).statement(statement);
        return new Planner(filtered, planning.of(filtered)).inStages(note);
    }

    private Plan.Body inStages(String note) {
        boolean mayBeDirect = !planning.writes.isInterrupted();
        try {
            if (mayBeDirect
                    && statement instanceof Write.Insert insert
                    && new InsertPlanner(planning).isColocated(insert)) {
                Ready ready = new Ready(
                        insert, Stage.Role.DIRECT, planning.stages.sites(insert.source(), Locus.strewn()), null);
                // With ON CONFLICT it may wait for rows, and must then visit the workers in order.
                Plan.Stages direct = direct(signalling(ready), note);
                return insert.onConflict() == null
                        ? direct
                        : new Plan.Optimistic(direct, staged(PlanDraft.Mode.NORMAL, note));
            }
            if (mayBeDirect
                    && statement instanceof Write.Change change
                    && new ChangePlanner(planning).isColocated(change)) {
                Ready ready = new Ready(change, Stage.Role.DIRECT, planning.stages.sites(change, Locus.strewn()), null);
                Plan.Stages direct = direct(signalling(ready), note);
                return new ChangePlanner(planning).obstacle(change).isPresent()
                        ? direct
                        : new Plan.Optimistic(direct, staged(PlanDraft.Mode.NORMAL, note));
            }
            new CallOrder(planning.catalog, statement, planning.writes).checkStaged();
            return staged(PlanDraft.Mode.NORMAL, note);
        } catch (ExpressionTypes.Unstorable e) {
            return gathered(note);
        }
    }

    private Plan.Stages fromSegments() {
        new CallOrder(planning.catalog, statement, planning.writes).checkStaged();
        try {
            return staged(PlanDraft.Mode.NORMAL, "");
        } catch (ExpressionTypes.Unstorable e) {
            return gathered("");
        }
    }

    private Plan.Stages gathered(String note) {
        try {
            return staged(PlanDraft.Mode.GATHER, note);
        } catch (ExpressionTypes.Unstorable again) {
            throw Refusals.unstorable();
        }
    }

    private Plan.Stages direct(Ready ready, String note) {
        return direct(ready, PlanDraft.Mode.NORMAL, note);
    }

    private Plan.Stages direct(Ready ready, PlanDraft.Mode mode, String note) {
        PlanDraft direct = planning.again(mode);
        boolean spans =
                ready.write() instanceof Write.Change change && change.where().contains(SIGNAL);
        if (spans && ready.write().target().relation().placement() instanceof Placement.Hashed hashed) {
            direct.stages.lockGroup(hashed.group().id());
        }
        new WritePlanner(direct).asStatement(ready);
        return direct.stages.build(note);
    }

    private Ready signalling(Ready ready) {
        Write write = ready.write();
        if (write instanceof Write.Change change) {
            write = new Write.Change(
                    change.target(),
                    change.assignments(),
                    change.from(),
                    LocatedFrom.concat(List.of(SIGNAL), change.where()),
                    change.returning());
        } else if (write instanceof Write.Insert insert) {
            From.Derived rows = planning.aliases.derive(insert.source(), "rows");
            write = new Write.Insert(
                    insert.target(),
                    insert.fields(),
                    new Query.Select(rows.columns(), rows, List.of(SIGNAL)),
                    insert.onConflict(),
                    insert.returning());
        }
        return new Ready(write, ready.role(), ready.sites(), null);
    }

    private Plan.Stages staged(PlanDraft.Mode mode, String note) {
        PlanDraft staged = planning.again(mode);
        QueryPlanner queries = new QueryPlanner(staged);
        Statement rest = statement;
        if (RemoteFinder.readsSegments(Contents.of(statement))) {
            SegmentPlanner segments = new SegmentPlanner(staged);
            if (segments.streams(statement)) {
                return staged.stages.build(note);
            }
            rest = segments.carve(statement);
        }
        rest = new GuardBranches(planning.catalog, planning.sessionValues).statement(rest);
        Statement body = rest instanceof Statement.WriteWith with ? queries.withCtes(with.ctes(), with.write()) : rest;
        if (body instanceof Query query) {
            LocatedQuery planned = queries.plan(query, QueryPlanner.Reader.CLIENT);
            staged.stages.read(
                    planned,
                    new Output.Client(query.width(), planned.query().width() - query.width(), planned.merge()));
        } else {
            WritePlanner writes = new WritePlanner(staged);
            writes.asStatement(writes.prepare((Write) body));
        }
        return staged.stages.build(note);
    }
}
