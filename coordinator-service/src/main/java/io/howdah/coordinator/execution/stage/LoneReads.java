package io.howdah.coordinator.execution.stage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.merge.ClientRows;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * Answers a routed read that is a whole transaction with one message to its worker, and one statement there.
 *
 * <p>That statement checks the schema version at its own snapshot. Nothing keeps a portal open after it, so a long
 * result has to be read again in the usual way. A plan is therefore tried only once its result has been seen to be short,
 * and never after one was not.
 */
public final class LoneReads {
    private static final int MOST_ROWS = 128;

    /** Empty for a plan that has had a long result. */
    private final Cache<Plan.Stages, Optional<Form>> forms =
            Caffeine.newBuilder().weakKeys().build();

    private record Form(Stage stage, Sites.Owners owners, Output.Client output, BoundSql sql, long version) {}

    /** Null if the plan has to run in the usual way. */
    public @Nullable ClientRows attempt(PlanRun run, Plan.Stages plan) {
        Optional<Form> known = forms.getIfPresent(plan);
        if (known == null
                || known.isEmpty()
                || known.get().version() != run.schemaVersion()
                || run.interleaved()
                || !run.transaction().isSingle()) {
            return null;
        }
        Form form = known.get();
        SortedSet<Server> owners = run.owners(form.owners().keys());
        if (owners.size() > 1 || !run.transaction().links().canReadAlone(owners.first())) {
            return null;
        }
        ClientRows.Limits limits = ClientRows.Limits.of(run, form.output());
        long start = System.nanoTime();
        Answer reply = read(run, owners.first(), form);
        if (reply == null) {
            return null;
        }
        if (!reply.done()) {
            forms.put(plan, Optional.empty());
            return null;
        }
        run.tally().ran(form.stage(), owners, 1);
        run.tally().add(form.stage(), new RunTotals.StageTotals(0, 0, 0, System.nanoTime() - start));
        Tasks tasks = new Tasks(run, form.stage(), 0, false);
        tasks.add(owners.first(), reply);
        return new ClientRows(run, tasks, form.output(), limits);
    }

    private static @Nullable Answer read(PlanRun run, Server worker, Form form) {
        try {
            return run.transaction()
                    .links()
                    .readAlone(worker, form.sql().with(run.arguments()), MOST_ROWS, Footprints.of(run, form.stage()));
        } catch (SqlError e) {
            // A plan for another schema can fail in any way, except for the want of a connection, a lock or time.
            if (e.sqlState().matches("(08|40|53|55|57).*")) {
                throw e;
            }
            return null;
        }
    }

    /** Notes the size of a result that has been read to its end. */
    public void learn(PlanRun run, Plan.Stages plan) {
        Optional<Form> known = forms.getIfPresent(plan);
        if (plan.steps().size() == 1
                && (known == null || (known.isPresent() && known.get().version() < run.schemaVersion()))
                && plan.steps().getFirst() instanceof Stage stage
                && stage.sites() instanceof Sites.Owners owners
                && stage.output() instanceof Output.Client output) {
            boolean fits = stage.role() == Stage.Role.READ
                    && !stage.callsShardLocal()
                    && !stage.asksTime()
                    && BoundSql.isWorthwhile(stage.sql())
                    && run.tally()
                            .of(stage)
                            .filter(totals -> totals.rows() <= MOST_ROWS && totals.bytes() <= RowWriter.BATCH_BYTES)
                            .isPresent();
            forms.put(
                    plan,
                    fits
                            ? Optional.of(new Form(
                                    stage,
                                    owners,
                                    output,
                                    checked(stage.sql(), run.schemaVersion()),
                                    run.schemaVersion()))
                            : Optional.empty());
        }
    }

    /** PostgreSQL tests a condition that uses no column once, before it reads any row. */
    private static BoundSql checked(Template query, long version) {
        List<Template.Part> parts = new ArrayList<>();
        parts.add(new Template.Text("SELECT * FROM ("));
        parts.addAll(query.parts());
        parts.add(new Template.Text(") AS howdah_read WHERE (SELECT version OPERATOR(pg_catalog.=) " + version
                + " OR howdah.stale_plan() FROM howdah.schema_version)"));
        return BoundSql.of(new Template(parts), version);
    }
}
