package io.howdah.coordinator.execution;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.merge.ClientRows;
import io.howdah.coordinator.execution.stage.StagedRun;
import io.howdah.coordinator.execution.stage.Tasks;
import io.howdah.coordinator.execution.write.StatementLocks;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.transaction.Pins;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A statement that the catalog has started in the user's own words. */
record CatalogRun(StagedRun.Outcome outcome, List<ResultColumn> columns) {
    private static final Output.Client ALL = new Output.Client(0, 0, null);
    private static final Stage STAGE = new Stage(
            Stage.Role.READ,
            new Sites.Catalog(),
            Template.of(""),
            ALL,
            List.of(),
            Stage.Reads.USERS_ROWS,
            Stage.WorkerCode.NONE,
            null,
            null,
            "");

    /** By the identity of their plans. */
    private static final Cache<Plan.OnCatalog, Answer> CONSTANTS =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    static CatalogRun start(BoundPlan bound, Plan.OnCatalog body) {
        PlanRun run = bound.run();
        Links links = run.transaction().links();
        boolean constant = body.constant()
                && bound.command().isEmpty()
                && !run.interleaved()
                && !links.session().limitsTransactions();
        Answer known = constant ? CONSTANTS.getIfPresent(body) : null;
        if (known != null) {
            return new CatalogRun(rows(run, 0, known), bound.prepared().columns());
        }
        if (body.readsUsersRows() || bound.prepared().plan().effects().writesCatalog()) {
            links.declare(Server.CATALOG, ServerEffects.READS);
        }
        int cursor = links.nextId();
        List<Op> steps = new ArrayList<>();
        if (run.schemaVersion() != PlanRun.ANY_VERSION) {
            if (!body.equals(Plan.OnCatalog.UNKNOWN)) {
                StatementLocks.beforeCatalog(run);
            }
            Op.Locks locks = new Op.Locks(List.of(), List.of(), body.written(), body.read(), body.mayLock());
            steps.add(links.enter(locks, OptionalLong.of(run.schemaVersion()), false));
        }
        Pins pins = body.needsSnapshot()
                        && run.schemaVersion() != PlanRun.ANY_VERSION
                        && bound.command().isEmpty()
                ? run.transaction().inheritedPins()
                : null;
        steps.add(
                pins != null
                        ? Op.open(cursor, Op.Mode.PINNED, bound.textWithValues(), true, pins.id())
                        : Op.open(
                                cursor,
                                run.interleaved() ? Op.Mode.CURSOR : Op.Mode.PORTAL,
                                links.session().isActing() ? bound.textWithValues() : bound.text(),
                                true,
                                0));
        if (!run.interleaved()) {
            steps.add(Op.fetch(cursor));
        }
        Answer first = StatementLocks.check(links.call(Server.CATALOG, steps));
        List<ResultColumn> planned = bound.prepared().columns();
        if (!run.interleaved() && !first.returnsRows()) {
            return new CatalogRun(new StagedRun.Outcome(null, first.affected()), planned);
        }
        if (constant) {
            CONSTANTS.put(body, first);
        }
        return new CatalogRun(
                rows(run, cursor, run.interleaved() ? null : first),
                run.interleaved()
                                || pins != null
                                || links.session().isActing()
                                || !bound.command().isEmpty()
                                || areAlike(planned, first.fields())
                        ? planned
                        : ResultTypes.columns(links, first.fields()));
    }

    private static StagedRun.Outcome rows(PlanRun run, int cursor, @Nullable Answer first) {
        Tasks tasks = new Tasks(run, STAGE, cursor, false);
        tasks.add(Server.CATALOG, first);
        return new StagedRun.Outcome(new ClientRows(run, tasks, ALL, ClientRows.Limits.of(run, ALL)), 0);
    }

    /** They differ after a change that the version does not show: one to a view meanwhile, or one since an old snapshot. */
    private static boolean areAlike(List<ResultColumn> planned, List<Answer.Field> found) {
        boolean alike = planned.size() == found.size();
        for (int i = 0; alike && i < found.size(); i++) {
            alike = planned.get(i).name().equals(found.get(i).name())
                    && planned.get(i).origin().type() == found.get(i).origin().type();
        }
        return alike;
    }
}
