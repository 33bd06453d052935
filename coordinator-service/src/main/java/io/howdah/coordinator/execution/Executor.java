package io.howdah.coordinator.execution;

import com.google.common.collect.Iterables;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.coordinator.execution.merge.ClientRows;
import io.howdah.coordinator.execution.stage.DeferredError;
import io.howdah.coordinator.execution.stage.Overtaken;
import io.howdah.coordinator.execution.stage.RowChanged;
import io.howdah.coordinator.execution.stage.StagedRun;
import io.howdah.coordinator.execution.write.WritePath;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.PlacedViews;
import io.howdah.coordinator.schema.placement.Relocation;
import io.howdah.coordinator.schema.reference.ReferenceChanges;
import io.howdah.coordinator.transaction.Pins;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.ErrorFields;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.ClaimLookup;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.GlobalKey;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Runs plans. When it returns, a statement's writes are done, and its rows are ready to be read. */
@Component
public final class Executor {
    /** Each try keeps the row locks of the one before, so it takes new rows changing every time to run out. */
    private static final int MOST_TRIES = 10;

    private static final String SEQUENCE_EXHAUSTED = "2200H";

    private static final Row NO_CLAIM = new Row(Collections.nCopies(2, null));
    private static final Row NO_HOME = new Row(Arrays.asList(null, ""));

    private final Relocation relocation;
    private final ReferenceChanges references;
    private final WritePath writePath;

    Executor(Relocation relocation, ReferenceChanges references, WritePath writePath) {
        this.writePath = writePath;
        this.references = references;
        this.relocation = relocation;
    }

    /**
     * @param nothingFollows whether the caller only passes the result on, so that a lone write may commit at once
     * @throws StalePlan before anything has changed
     */
    public Result run(BoundPlan bound, boolean nothingFollows) {
        PlanRun run = bound.run();
        Plan planned = bound.prepared().plan();
        Plan.Effects effects = planned.effects();
        if (planned.needsWorkers()) {
            run.transaction().links().session().requireIsoDates();
        }
        if (!planned.measurements().isEmpty()) {
            new Measurements(run).take(planned.measurements());
        }
        WritePath.FollowUp begun =
                writePath.begin(run, planned, bound.tokens(), bound.values().texts());
        WritePath.FollowUp followUp = effects.hidesValues() ? begun.hidingValues() : begun;
        evaluateSessionValues(run, planned);
        Plan plan = planned.given(run.arguments()::get);
        Activity activity = run.transaction().links().session().activity();
        List<RoutingKeys> keys = List.of();
        try {
            Plan.Body body = choose(run, plan.body());
            keys = plan.keys();
            activity.runs(StatementKinds.of(plan, body), run.tally()::stats);
            boolean wrote = !effects.command().isEmpty()
                    || effects.writesCatalog()
                    || (body instanceof Plan.Stages staged
                            && staged.steps().getLast() instanceof Stage last
                            && last.code().writes());
            if (body instanceof Plan.OnCatalog catalog) {
                CatalogRun started = CatalogRun.start(bound, catalog);
                return new RunningResult(run, started.columns(), started.outcome(), wrote, followUp);
            }
            StagedRun.Outcome unmoved = withSameKeys(run, plan);
            StagedRun.Outcome outcome =
                    unmoved != null ? unmoved : run(run, body, effects, nothingFollows && followUp.isIdle());
            ErrorFields ownRows = effects.refusals().get(Plan.OWN_ROWS);

            return new RunningResult(
                    run,
                    bound.prepared().columns(),
                    outcome,
                    wrote || run.tally().hasCalledVolatile(),
                    ownRows == null
                            ? followUp
                            : followUp.after(() -> {
                                if (run.tally().mayHaveCalledBetweenRows()) {
                                    throw new SqlError(ownRows);
                                }
                            }));
        } catch (StalePlan e) {
            // A new plan would make the calls again.
            throw run.tally().hasCalledVolatile()
                    ? SqlError.unsupported(
                            "a function changed the schema that its statement was planned for",
                            "Call it in a statement of its own.")
                    : e;
        } catch (Pins.Outdated e) {
            if (run.transaction().inheritedPins() != null) {
                throw e;
            }
            throw effects.command().isEmpty()
                            && !effects.writesCatalog()
                            && !run.tally().hasCalledVolatile()
                    ? new StalePlan()
                    : new SqlError(SqlState.SERIALIZATION_FAILURE, "the schema changed while a STABLE function ran");
        } catch (SqlError e) {
            ErrorFields refusal = effects.refusals().get(e.sqlState());
            throw refusal == null
                    ? explained(run, effects.hidesValues() ? e.withoutValues() : e)
                    : new SqlError(refusal);
        } finally {
            // By now the keys have their hashes. A statement that has timed out counts for its key too.
            if (!keys.isEmpty()) {
                activity.usesKey(run.soleKey(keys));
            }
        }
    }

    /** Returns null if the statement has to move rows. */
    private StagedRun.@Nullable Outcome withSameKeys(PlanRun run, Plan plan) {
        Plan.SameKey same = plan.sameKey();
        try {
            return same == null
                    ? null
                    : run.transaction().attempt(() -> run(run, choose(run, same.body()), plan.effects(), false));
        } catch (SqlError e) {
            if (e.is(Plan.KEY_CHANGES)) {
                return null;
            }
            throw e;
        }
    }

    public void evaluateSessionValues(PlanRun run, Plan plan) {
        if (plan.sessionValues() != null) {
            Row row = run.evaluate(plan.sessionValues()).getFirst();
            int clock = row.values().size() - 2;
            run.arguments().addAll(row.values().subList(0, clock));
            run.transaction().links().clock().set(row.text(clock), row.text(clock + 1));
        }
    }

    /** Settles what the values of the keys decide. */
    public Plan.Body choose(PlanRun run, Plan.Body body) {
        if (body instanceof Plan.Routed routed) {
            return routed.otherwise() == null || run.owners(routed.keys()).size() == 1
                    ? routed.whole()
                    : routed.otherwise();
        }
        if (body instanceof Plan.Claimed claimed) {
            ClaimLookup lookup = claimed.lookup();
            Row claim = run.interleaved() ? NO_HOME : look(run, lookup);
            run.arguments().set(lookup.home(), claim.nullable(0));
            run.arguments().set(lookup.version(), claim.nullable(1));
            boolean helps =
                    claim.equals(NO_CLAIM) ? claimed.needsRow() || claimed.readsOneTable() : claim.nullable(0) != null;
            return helps && run.owners(claimed.keys()).size() == 1 ? claimed : claimed.otherwise();
        }
        return body;
    }

    private Row look(PlanRun run, ClaimLookup lookup) {
        int hash = 0;
        for (int i = 0; i < lookup.parts().size(); i++) {
            hash = GlobalKey.mix(hash, run.hashes(lookup.parts().get(i)).getFirst(), i);
        }
        run.arguments().set(lookup.hash(), Integer.toString(hash));
        ClientRows rows = Objects.requireNonNull(new StagedRun(run, lookup.query(), relocation, references, false)
                .aside()
                .enter()
                .run()
                .rows());
        try (Spool all = Spool.of(rows::next)) {
            // An old snapshot shows a deleted claim beside the transaction's own.
            return all.rows() > 1 ? NO_HOME : Iterables.getFirst(all.decoded(), NO_CLAIM);
        } finally {
            rows.close();
        }
    }

    /**
     * The row may have left its worker since its claim was read. It had not if the statement found it, or if the claim is still
     * the same. Returns null if that is in doubt, or if a write would have to wait, and has then changed nothing.
     */
    private StagedRun.@Nullable Outcome atHome(PlanRun run, Plan.Claimed claimed, Plan.Effects effects) {
        boolean reads = claimed.whole().stages().stream().allMatch(stage -> stage.role() == Stage.Role.READ);
        StagedRun.Outcome outcome =
                reads ? untilSettled(run, claimed.whole(), effects, false) : withoutWaiting(run, claimed.whole());
        String version = run.arguments().get(claimed.lookup().version());
        if (outcome == null || version == null) {
            return outcome;
        }
        ClientRows rows = outcome.rows();
        long found = rows == null ? outcome.affected() : rows.readAll();
        if ((claimed.needsRow() && found > 0)
                || version.equals(look(run, claimed.lookup()).nullable(1))) {
            return outcome;
        }
        Stream.ofNullable(rows).forEach(ClientRows::close);
        if (reads) {
            run.transaction().restart();
        }
        return null;
    }

    private StagedRun.Outcome run(PlanRun run, Plan.Body body, Plan.Effects effects, boolean mayCommit) {
        return switch (body) {
            case Plan.OnCatalog catalog -> throw new IllegalStateException("the plan has no stages");
            case Plan.Stages stages -> untilSettled(run, stages, effects, mayCommit);
            case Plan.Optimistic(Plan.Stages direct, Plan.Stages ordered) -> {
                StagedRun.Outcome outcome = withoutWaiting(run, direct);
                yield outcome != null ? outcome : untilSettled(run, ordered, effects, false);
            }
            case Plan.Claimed claimed -> {
                StagedRun.Outcome outcome = atHome(run, claimed, effects);
                yield outcome != null ? outcome : run(run, claimed.otherwise(), effects, false);
            }
            case Plan.Routed routed -> throw new IllegalStateException("the route was not chosen");
        };
    }

    /** Workers that wait side by side can deadlock where one PostgreSQL would not, so this returns null instead. */
    private StagedRun.@Nullable Outcome withoutWaiting(PlanRun run, Plan.Stages plan) {
        Transaction transaction = run.transaction();
        StagedRun staged = new StagedRun(run, plan, relocation, references, true).enter();
        Collection<Server> workers = staged.undoable();
        String usual = transaction.links().session().settings().get("lock_timeout");
        Op patient = Op.execute("SET LOCAL lock_timeout = " + (usual == null ? "DEFAULT" : Quote.literal(usual)));
        try {
            return transaction.attempt(() -> {
                workers.forEach(
                        worker -> transaction.links().later(worker, Op.execute("SET LOCAL lock_timeout = '1ms'")));
                StagedRun.Outcome outcome = staged.run();
                workers.forEach(worker -> transaction.links().later(worker, patient));
                return outcome;
            });
        } catch (SqlError e) {
            if (e.is(SqlState.LOCK_NOT_AVAILABLE)) {
                return null;
            }
            throw e;
        } catch (Overtaken e) {
            return null;
        }
    }

    /** Starts again, with new snapshots, while rows change in ways that the values computed for them did not foresee. */
    private StagedRun.Outcome untilSettled(PlanRun run, Plan.Stages plan, Plan.Effects effects, boolean mayCommit) {
        List<Stage> stages = plan.stages();
        boolean writesBeforeRecheck = stages.stream()
                .dropWhile(stage -> stage.role() != Stage.Role.APPLY && stage.role() != Stage.Role.APPLY_IN_ORDER)
                .anyMatch(stage -> stage.role() == Stage.Role.RECHECK || stage.role() == Stage.Role.LOCK);
        Transaction transaction = run.transaction();
        boolean callsVolatile =
                stages.stream().map(Stage::calls).anyMatch(calls -> calls != null && calls.isVolatile());
        Set<Integer> skipped = new HashSet<>();
        for (int tries = 1; ; ) {
            StagedRun staged = new StagedRun(run, plan, relocation, references, effects.runsUserCode())
                    .without(skipped, !effects.usesSequences() && !effects.runsUserCode() && !callsVolatile)
                    .ending(mayCommit)
                    .enter();
            boolean restarts = transaction.isSingle() && staged.readsOnly() && !effects.usesSequences();
            try {
                return writesBeforeRecheck || (!plan.guarded().isEmpty() && !restarts)
                        ? transaction.attempt(staged::run)
                        : staged.run();
            } catch (DeferredError e) {
                skipped.add(e.input);
                Objects.requireNonNull(plan.guarded().get(e.input))
                        .forEach(parameter -> run.arguments().setFirst(parameter, e.text()));
                if (restarts) {
                    transaction.restart();
                }
            } catch (Overtaken e) {
                transaction.restart();
            } catch (RowChanged e) {
                if (tries++ == MOST_TRIES || run.tally().hasEvents()) {
                    throw new SqlError(
                            SqlState.SERIALIZATION_FAILURE,
                            "could not serialize access due to concurrent updates of the same rows");
                }
            }
        }
    }

    /** A place in a task's SQL means nothing to the user. */
    static SqlError explained(PlanRun run, SqlError error) {
        String node = error.fields().node();
        if (error.is(SEQUENCE_EXHAUSTED) && !node.isEmpty() && !node.equals("catalog")) {
            return SqlError.unsupported(
                            "a trigger or function on a worker cannot draw from a sequence",
                            "Make the sequence the default of a column of the statement's own table, or use a UUID.")
                    .withDetail(error.fields().context())
                    .on(node);
        }
        return PlacedViews.explained(run.transaction(), error).withPosition(0);
    }
}
