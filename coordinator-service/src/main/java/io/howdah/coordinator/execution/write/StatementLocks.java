package io.howdah.coordinator.execution.write;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Characteristics;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.GroupLock;
import io.howdah.model.Placement;
import io.howdah.model.ShardLock;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Relation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a statement does on a server before its first task there: lock its tables, and check that its plan is current.
 *
 * <p>One that needs several servers enters the catalog first, as DDL does. So the two queue there and cannot deadlock
 * on the workers, and the catalog's check holds for all.
 */
public final class StatementLocks {
    private final PlanRun run;
    private final Plan.Stages plan;
    private final SortedSet<String> read = new TreeSet<>();
    private final SortedSet<String> written = new TreeSet<>();
    private final SortedSet<Integer> groups = new TreeSet<>();
    private final Set<String> onWorkers = new HashSet<>();
    private final Set<Server> entered = new HashSet<>();
    private final List<ShardLock> shardLocks;
    private boolean checked;
    private boolean permitted = true;

    public StatementLocks(PlanRun run, Plan.Stages plan) {
        this.run = run;
        this.checked = run.schemaVersion() == PlanRun.ANY_VERSION;
        this.plan = plan;
        this.shardLocks = ShardLocks.of(run, plan);
        String role = run.transaction().links().session().currentRole();
        for (Stage stage : plan.stages()) {
            for (Relation table : stage.tables()) {
                if (table.lockable()) {
                    read.add(table.sql());
                    permitted &= table.access().letsLock(role, false);
                }
            }
            Stage.Target target = stage.target();
            if (target != null && target.relation().lockable()) {
                (stage.role() == Stage.Role.LOCK ? read : written)
                        .add(target.relation().sql());
                permitted &= target.relation().access().letsLock(role, true);
            }
            if (target != null && target.relation().placement() instanceof Placement.Sharded sharded) {
                groups.add(sharded.group().id());
            }
            if (!(stage.sites() instanceof Sites.Catalog)) {
                stage.tables().forEach(table -> onWorkers.add(table.sql()));
                if (target != null) {
                    onWorkers.add(target.relation().sql());
                }
            }
        }
        read.removeAll(written);
    }

    public void catalog() {
        beforeCatalog(run);
        check(run.transaction().links().call(Server.CATALOG, steps(Server.CATALOG)));
    }

    /** All that {@link #catalog} leaves to do, if the first task runs there and so takes the {@link #steps} along. */
    public static void beforeCatalog(PlanRun run) {
        Transaction transaction = run.transaction();
        // Locking a table that has been dropped would fail, and a block cannot start again.
        if (run.schemaVersion() != PlanRun.ANY_VERSION
                && !transaction.isSingle()
                && transaction.schema().rulesOut(run.schemaVersion())) {
            throw new StalePlan();
        }
    }

    public Set<String> tableNames() {
        return plan.stages().stream()
                .flatMap(stage -> Stream.concat(
                        stage.tables().stream(),
                        Stream.ofNullable(stage.target()).map(Stage.Target::relation)))
                .map(Relation::name)
                .collect(Collectors.toSet());
    }

    public boolean hasEntered(Server server) {
        return entered.contains(server);
    }

    /** Has the steps ride on the server's next command. */
    public void later(Server server) {
        steps(server).forEach(step -> run.transaction().links().later(server, step));
    }

    /** The steps that must come before the server's next task; none, once it has had them. */
    public List<Op> steps(Server server) {
        List<Op> steps = new ArrayList<>();
        if (!entered.add(server)) {
            return steps;
        }
        List<String> writes = on(server, written);
        List<String> reads = on(server, read);
        List<String> fences = run.transaction().fences().enter(server, reads, writes);

        List<String> calls = new ArrayList<>();
        if (server.isCatalog()) {
            plan.groupLocks().forEach(lock -> calls.add(lock.call()));
        } else {
            groups.forEach(group -> calls.add(new GroupLock(group, false).call()));
        }
        List<Long> keys = new ArrayList<>();
        shardLocks.forEach(lock -> keys.addAll(lock.keys()));
        OptionalLong version = checked ? OptionalLong.empty() : OptionalLong.of(run.schemaVersion());
        checked = true;
        Links links = run.transaction().links();
        Characteristics mode = links.characteristics();
        if (!server.isCatalog() && !mode.isolation().keepsSnapshot()) {
            calls.addAll(0, fences);
            steps.add(links.enter(new Op.Locks(calls, keys, writes, reads, permitted), version, true));
            return steps;
        }
        // An advisory lock takes a snapshot, and on the catalog it may be exclusive, so the tables come first.
        steps.add(links.enter(new Op.Locks(fences, List.of(), writes, reads, permitted), OptionalLong.empty(), false));
        steps.add(links.enter(new Op.Locks(calls, keys, List.of(), List.of(), true), version, false));
        if (!server.isCatalog() && !mode.readOnly()) {
            shardLocks.forEach(lock -> steps.add(Op.execute(lock.check())));
        }
        return steps;
    }

    /** No lock keeps shards from moving under a read, so its plan is checked again once it has its snapshot. */
    public Op versionCheck() {
        return Op.checkVersion(run.schemaVersion());
    }

    /** Whether the plan is one read, whose task takes its own snapshot on this worker after {@link #steps}. */
    public boolean needsSecondCheck(Server server) {
        return shardLocks.isEmpty()
                && plan.stages().size() == 1
                && plan.stages().getFirst().role() == Stage.Role.READ
                && !server.isCatalog()
                && !run.transaction().links().keepsSnapshot(server);
    }

    public static Answer check(Answer reply) {
        if (reply.stale()) {
            throw new StalePlan();
        }
        return reply;
    }

    private List<String> on(Server server, Set<String> tables) {
        List<String> here = new ArrayList<>(tables);
        if (!server.isCatalog()) {
            here.retainAll(onWorkers);
        }
        return here;
    }
}
