package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.merge.ClientRows;
import io.howdah.coordinator.execution.write.StatementLocks;
import io.howdah.coordinator.schema.catalog.PlacedViews;
import io.howdah.coordinator.schema.placement.Departures;
import io.howdah.coordinator.schema.placement.Relocation;
import io.howdah.coordinator.schema.reference.ReferenceChanges;
import io.howdah.coordinator.transaction.Pins;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Footprint;
import io.howdah.model.Placement;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.Stage.Role;
import io.howdah.planner.plan.Step;
import io.howdah.planner.plan.SteppedWrite;
import io.howdah.sql.tree.Relation;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Runs a plan's stages, one after another, and leaves the last one's rows to be read. */
public final class StagedRun {

    private final PlanRun run;
    private final Transaction transaction;
    private final Links links;
    private final Plan.Stages plan;
    private final List<Stage> stages;
    /** Those too that the segments' stages may run. */
    private final List<Stage> allStages;

    private final Relocation relocation;
    private final ReferenceChanges references;
    private final boolean runsUserCode;
    private final StatementLocks entry;
    private final Exchange exchange;
    private final Snapshots snapshots;
    private final SegmentStages segments;
    private final IdentityHashMap<Stage, SortedSet<Server>> fixedSites = new IdentityHashMap<>();
    /** By group. One statement moves no row twice. */
    private final Map<Integer, Set<Server>> leftEarlier = new HashMap<>();

    private @Nullable ClientRows rows;
    private long affected;
    private boolean wroteReference;
    private boolean ranOnCatalog;
    private boolean mayCommit;
    private boolean aside;
    private boolean mayRepeat = true;
    private Set<Integer> skipped = Set.of();

    /** What a run leaves: rows to read, or else a count. */
    public record Outcome(@Nullable ClientRows rows, long affected) {}

    /** @param mayWriteElsewhere whether users' code on the catalog may change reference tables */
    public StagedRun(
            PlanRun run,
            Plan.Stages plan,
            Relocation relocation,
            ReferenceChanges references,
            boolean mayWriteElsewhere) {
        this.references = references;
        this.runsUserCode = mayWriteElsewhere;
        this.run = run;
        this.transaction = run.transaction();
        this.links = transaction.links();
        this.plan = plan;
        this.stages = plan.stages();
        this.relocation = relocation;
        this.entry = new StatementLocks(run, plan);
        this.allStages = SegmentStages.withHelpers(stages);
        this.exchange = new Exchange(run, allStages);
        this.segments = new SegmentStages(run, stages, exchange, entry, this::runHelper);
        this.snapshots = new Snapshots(
                links,
                !mayWriteElsewhere
                        && stages.stream()
                                .allMatch(stage -> stage.role() == Role.READ
                                        && !stage.code().writes()
                                        && stage.calls() == null));
    }

    /** Says that it is not the statement's own run, and so must leave the transaction free to write. */
    public StagedRun aside() {
        aside = true;
        return this;
    }

    /** Locks what the statement needs, and takes its snapshots. */
    public StagedRun enter() {
        List<SteppedWrite> stepped = plan.steppedWrites();
        takeSnapshots(stepped);
        stepped.stream()
                .sorted(Comparator.comparing(write -> !write.counted()))
                .filter(write -> write.way() instanceof SteppedWrite.AtOnce atOnce
                        ? atOnce.firesBefore()
                        : write.counted()
                                && stepped.size() > 1
                                && write.operations().equals(List.of(Relation.Operation.INSERT)))
                .forEach(write -> run.calling(() -> {
                    run.tally().triggers().beforeStatement(write);
                    return write;
                }));
        return this;
    }

    private void takeSnapshots(List<SteppedWrite> stepped) {
        boolean steps = stages.stream().anyMatch(stage -> stage.calls() != null)
                || stepped.stream().anyMatch(SteppedWrite::isInterrupted);
        boolean shares = stepped.stream().anyMatch(SteppedWrite::sharesSnapshot);
        if (steps) {
            transaction.becomeCompound();
        } else if (snapshots.readsOnly() && !aside) {
            transaction.readsOnlyOnWorkers();
        }
        SortedSet<Server> servers = new TreeSet<>();
        SortedSet<Server> readers = new TreeSet<>();
        if (shares) {
            readers.add(Server.CATALOG);
            readers.addAll(transaction.schema().workers());
        }
        for (Stage stage : stages) {
            if (!(stage.sites() instanceof Sites.Receivers)) {
                servers.addAll(sites(stage));
                readers.addAll(stage.role() == Role.READ && stage.needsSnapshot() ? sites(stage) : List.of());
            }
            Stage.Calls calls = stage.calls();
            if (calls != null && calls.sharesSnapshot()) {
                readers.addAll(transaction.schema().workers());
            }
        }
        boolean oneTask =
                stages.size() == 1 && servers.size() == 1 && !(stages.getFirst().sites() instanceof Sites.Shards);
        if (shares || stages.stream().anyMatch(stage -> stage.reads() == Stage.Reads.USERS_ROWS)) {
            links.declare(readers, ServerEffects.READS);
        }
        Pins inherited = transaction.inheritedPins();
        if (inherited != null) {
            entry.catalog();
            inherited.require(run.schemaVersion());
            snapshots.inherit(inherited);
            return;
        }
        if (leaveSnapshotsToTasks(oneTask)) {
            return;
        }

        long reads = stages.stream()
                .filter(stage -> stage.role() == Role.READ && stage.needsSnapshot())
                .count();
        // The places of candidates are only good while their snapshot keeps old versions from being pruned.
        boolean locks = stages.stream().anyMatch(stage -> stage.role() == Role.LOCK);
        boolean readsFirst = reads == 1
                && stages.stream().takeWhile(stage -> stage.role() == Role.READ).anyMatch(Stage::needsSnapshot);
        boolean checksItself = oneTask && stages.getFirst().output() instanceof Output.Client;
        boolean readsShards = !checksItself && readers.stream().anyMatch(server -> !server.isCatalog());
        boolean takesSnapshots = readsShards || locks || (reads > 0 && (steps || !readsFirst));
        if (!takesSnapshots
                && !steps
                && plan.steps().getFirst() instanceof Stage first
                && first.sites() instanceof Sites.Catalog
                && skipped.isEmpty()
                && plan.guarded().isEmpty()) {
            StatementLocks.beforeCatalog(run);
        } else if (!oneTask || steps || !plan.groupLocks().isEmpty()) {
            entry.catalog();
        }
        if (takesSnapshots) {
            snapshots.take(
                    readers,
                    entry,
                    stages.stream()
                            .filter(stage -> stage.role() == Role.READ)
                            .map(stage -> Footprints.of(run, stage))
                            .reduce(shares ? Footprint.EVERYTHING : Footprint.NO_ROWS, Footprint::and));
        }
    }

    /** Returns whether the statement reads in its first stage alone, and that needs no snapshots beforehand. */
    private boolean leaveSnapshotsToTasks(boolean oneTask) {
        if (!snapshots.readsOnly()
                || run.interleaved()
                || links.session().isActing()
                || !stages.getFirst().rights().isEmpty()
                || !plan.groupLocks().isEmpty()
                || !(plan.steps().getFirst() instanceof Stage first)
                || !(first.sites() instanceof Sites.Owners || first.sites() instanceof Sites.Workers)
                || !(oneTask ? first.output() instanceof Output.Client : fitsInHold(first))) {
            return false;
        }
        // Such a read needs no locks beforehand: if its plan turns out to be out of date, it has done no harm.
        boolean alone = transaction.isSingle() && !first.asksTime() && links.readAlone(sites(first));
        if (!alone && oneTask) {
            return false;
        }
        if (!alone) {
            entry.catalog();
        }
        snapshots.leaveTo(first, alone);
        return true;
    }

    private boolean fitsInHold(Stage first) {
        return !links.characteristics().isolation().keepsSnapshot()
                && plan.guarded().isEmpty()
                && plan.steps().size() == stages.size()
                && StagePace.of(first).fitsInHold()
                && (stages.size() == 1
                        ? first.output() instanceof Output.Client
                        : destinations(first).equals(Set.of(Server.CATALOG)))
                && stages.stream()
                        .skip(1)
                        .allMatch(later -> later.sites() instanceof Sites.Catalog && !later.needsSnapshot());
    }

    /** Says that the caller undoes the run if it is {@link Overtaken}. Returns the workers that it writes on. */
    public Collection<Server> undoable() {
        snapshots.allowUndoing();
        return sites(stages.stream()
                .filter(stage -> stage.role() == Role.DIRECT)
                .findFirst()
                .orElseThrow());
    }

    /** @param nothingFollows whether the statement ends with its last stage, which may then commit a transaction that has no other */
    public StagedRun ending(boolean nothingFollows) {
        mayCommit = nothingFollows;
        return this;
    }

    /** Whether it can start again with no savepoint. */
    public boolean readsOnly() {
        return snapshots.readsOnly();
    }

    /**
     * Leaves out the stages that fill these inputs.
     *
     * @param catalogMayRepeat whether a rollback undoes all that a stage on the catalog does
     */
    public StagedRun without(Set<Integer> inputs, boolean catalogMayRepeat) {
        mayRepeat = catalogMayRepeat;
        skipped = inputs;
        return this;
    }

    public Outcome run() {
        try {
            for (Step step : plan.steps()) {
                switch (step) {
                    case Stage stage -> runUnlessSkipped(stage);
                    case Step.Repeat repeat -> repeat(repeat);
                    case SteppedWrite write -> step(write);
                }
            }
            requireCurrentViews();
            return new Outcome(rows, affected);
        } finally {
            if (rows == null || !(stages.getLast().sites() instanceof Sites.Segments)) {
                segments.close();
            }
            snapshots.release();
            exchange.forgetAll();
        }
    }

    private void requireCurrentViews() {
        if (!links.characteristics().isolation().keepsSnapshot() || transaction.isSingle()) {
            return;
        }
        try {
            stages.stream()
                    .flatMap(stage -> stage.tables().stream())
                    .filter(Relation::holdsView)
                    .distinct()
                    .forEach(storage -> PlacedViews.requireNotRewritten(links, storage));
        } catch (SqlError e) {
            if (rows != null) {
                rows.close();
            }
            throw e;
        }
    }

    private void runUnlessSkipped(Stage stage) {
        if (stage.output() instanceof Output.Send send && skipped.contains(send.input())) {
            exchange.declare(send);
            return;
        }
        boolean repeatable = mayRepeat || !ranOnCatalog;
        try {
            run(stage);
        } catch (SqlError e) {
            throw repeatable ? DeferredError.ifUnneeded(e, plan, stage) : e;
        }
    }

    private void repeat(Step.Repeat repeat) {
        String limit = run.arguments().get(repeat.wanted());
        long wanted = limit == null ? Long.MAX_VALUE : Long.parseLong(limit);
        for (long tried = wanted; ; ) {
            run.arguments().set(repeat.tried(), Long.toString(tried));
            repeat.stages().forEach(this::run);
            long missing = wanted - exchange.rows(repeat.locked());
            if (missing <= 0 || exchange.rows(repeat.candidates()) < tried) {
                return;
            }
            tried += missing;
        }
    }

    private void step(SteppedWrite write) {
        mayRepeat = false;
        ranOnCatalog = true;
        try (SteppedRun stepped = new SteppedRun(run, write, new Parts(write.table()))) {
            long count = run.calling(stepped::run);
            affected += write.counted() ? count : 0;
            Output.Send returned = write.returned();
            if (returned != null) {
                exchange.declare(returned);
                exchange.relay(returned, stepped.returned(), Server.CATALOG, List.of(Server.CATALOG), entry);
            }
        }
    }

    private final class Parts implements SteppedRun.Statement {
        private final Relation written;

        Parts(Relation written) {
            this.written = written;
        }

        @Override
        public Spool run(Stage stage, @Nullable Server server) {
            StagedRun.this.run(stage, server == null ? sites(stage) : new TreeSet<>(List.of(server)));
            ClientRows all = Objects.requireNonNull(rows);
            rows = null;
            try {
                return Spool.of(all::next);
            } finally {
                all.close();
            }
        }

        @Override
        public void relocate(Server from) {
            moveStrays(written, List.of(from));
        }

        @Override
        public void copy() {
            if (written.placement() instanceof Placement.Reference) {
                references.applyQuietly(transaction);
            }
        }

        @Override
        public @Nullable Pins pins() {
            return snapshots.pins(run.schemaVersion());
        }
    }

    private void run(Stage stage) {
        run(stage, sites(stage));
    }

    private void run(Stage stage, SortedSet<Server> sites) {

        ClientRows.Limits limits =
                stage.output() instanceof Output.Client client ? ClientRows.Limits.of(run, client) : null;
        Stage.Target target = stage.target();
        if (target != null && target.relation().isSharded() && wroteReference) {
            // Its checks and triggers must see what the statement has written so far.
            wroteReference = false;
            references.applyBefore(transaction, target.relation());
        }
        wroteReference |= target != null
                && stage.role() != Role.LOCK
                && !target.quiet()
                && target.relation().placement() instanceof Placement.Reference;
        wroteReference |= runsUserCode && stage.sites() instanceof Sites.Catalog;
        ranOnCatalog |= stage.sites() instanceof Sites.Catalog;
        boolean movesKeys = target != null && target.movesKeys() && !sites.isEmpty();
        if (target != null && movesKeys) {

            sites.forEach(server -> relocation.guardOff(links, server));
        }
        StageRunner runner = new StageRunner(run, entry, exchange, snapshots, stage, sites);
        Tasks tasks = stage.sites() instanceof Sites.Segments
                ? segments.run(stage)
                : links.<@Nullable Tasks>as(
                        stage.role() == Role.READ ? "" : stage.rights(),
                        () -> runner.run(destinations(stage), mayCommit && !movesKeys && isLast(stage)));
        if (tasks != null && limits != null && stage.output() instanceof Output.Client client) {
            rows = new ClientRows(run, tasks, client, limits);
        }
        if (stage.role() == Role.LOCK
                && target != null
                && target.relation().placement() instanceof Placement.Hashed hashed
                && stage.output() instanceof Output.Send changed) {
            requireNoneMoved(hashed, exchange.receivers(changed.input()));
        }
        if (stage.role() == Role.RECHECK && runner.affected() > 0) {
            throw new RowChanged();
        }
        if (target != null && target.counted()) {
            affected += runner.affected();
        }
        if (target != null && movesKeys) {
            moveStrays(target.relation(), sites);
            sites.forEach(server -> relocation.guardOn(links, server));
        }
    }

    private @Nullable Tasks runHelper(Stage stage) {
        return new StageRunner(run, entry, exchange, snapshots, stage, sites(stage)).run(destinations(stage), false);
    }

    @SuppressWarnings("ReferenceEquality") // A plan may have equal stages.
    private boolean isLast(Stage stage) {
        return plan.steps().getLast() == stage;
    }

    private void moveStrays(Relation table, Collection<Server> from) {
        int group = ((Placement.Hashed) table.placement()).group().id();
        relocation.moveStrays(
                transaction, table, from, leftEarlier.computeIfAbsent(group, transaction.locks()::workersLeft));
    }

    /** Starts again if a row that could not be locked may have gone to another worker. */
    private void requireNoneMoved(Placement.Hashed table, Collection<Server> changedOn) {
        List<Server> workers = changedOn.stream().filter(snapshots::isPinned).toList();
        if (workers.isEmpty() || links.characteristics().isolation().keepsSnapshot()) {
            return;
        }
        int cursor = links.nextId();
        for (Server worker : workers) {
            links.later(
                    worker,
                    Op.open(cursor, Op.Mode.PINNED, TaskSql.of(Departures.WATCH, List.of()), false, snapshots.pin()));
            links.later(worker, Op.drain(cursor));
        }
        if (Departures.since(links, workers, List.of(table.group().id()))) {
            throw new RowChanged();
        }
    }

    private SortedSet<Server> sites(Stage stage) {
        if (stage.sites() instanceof Sites.Receivers(int input)) {
            return exchange.receivers(input);
        }
        return fixedSites.computeIfAbsent(stage, fixed -> run.sites(fixed.sites()));
    }

    private SortedSet<Server> destinations(Stage stage) {
        if (!(stage.output() instanceof Output.Send send)) {
            return new TreeSet<>();
        }
        return switch (send.route()) {
            case Output.Keep keep -> new TreeSet<>();
            case Output.ByHash byHash -> Server.all(byHash.shards().workers());
            case Output.ToOwner toOwner -> new TreeSet<>(links.workers());
            case Output.Broadcast broadcast -> readers(send.input());
            case Output.ToOne toOne ->
                new TreeSet<>(List.of(readers(send.input()).first()));
        };
    }

    /** The servers that may run a stage that reads the input. */
    private SortedSet<Server> readers(int input) {
        SortedSet<Server> readers = new TreeSet<>();
        for (Stage stage : allStages) {
            if (stage.sql().inputs().contains(input)) {
                boolean known = !(stage.sites() instanceof Sites.Receivers);
                // Only rows that are locked on the catalog are broadcast to stages that run where rows arrive.
                readers.addAll(known ? sites(stage) : List.of(Server.CATALOG));
            }
        }
        return readers;
    }
}
