package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.HowdahSetting;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.StalePlan;
import io.howdah.coordinator.execution.write.StatementLocks;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.schema.placement.Departures;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Footprint;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.planner.plan.Stage.Role;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs one stage's tasks. */
final class StageRunner {

    private final PlanRun run;
    private final Transaction transaction;
    private final Links links;
    private final StatementLocks entry;
    private final Exchange exchange;
    private final Snapshots snapshots;
    private final Stage stage;
    private final Footprint footprint;
    private final StagePace pace;
    private final int cursor;
    /** For each server, the ranges of shards that its tasks cover; none unless the stage runs by shard. */
    private final NavigableMap<Server, List<String>> servers = new TreeMap<>();

    private long affected;
    private boolean commits;

    StageRunner(
            PlanRun run,
            StatementLocks entry,
            Exchange exchange,
            Snapshots snapshots,
            Stage stage,
            SortedSet<Server> sites) {
        this.run = run;
        this.transaction = run.transaction();
        this.links = transaction.links();
        this.entry = entry;
        this.exchange = exchange;
        this.snapshots = snapshots;
        this.stage = stage;
        this.footprint = Footprints.of(run, stage);
        this.pace = StagePace.of(stage);
        this.cursor = links.nextId();
        for (Server server : sites) {
            if (stage.sites() instanceof Sites.Shards shards) {
                addLanes(server, shards);
            } else {
                servers.put(server, List.of());
            }
        }
    }

    /** A transaction block has one connection to a worker, so there its tasks run one after another. */
    private void addLanes(Server worker, Sites.Shards shards) {
        List<Integer> owners = shards.map().owners();
        int[] own = IntStream.range(0, owners.size())
                .filter(shard -> owners.get(shard) == worker.id())
                .toArray();
        int tasks = Math.min(own.length, links.session().number(HowdahSetting.MAX_TASKS_PER_WORKER));
        boolean sideBySide =
                transaction.isSingle() && !links.characteristics().isolation().keepsSnapshot();
        for (int task = 0; task < tasks; task++) {
            servers.computeIfAbsent(new Server(worker.id(), sideBySide ? task : 0), lane -> new ArrayList<>())
                    .add("[" + own[task * own.length / tasks] + "," + own[(task + 1) * own.length / tasks - 1] + "]");
        }
    }

    Collection<Server> servers() {
        return servers.keySet();
    }

    /** The rows that it changed or gave, unless they went to the client. */
    long affected() {
        return affected;
    }

    /**
     * @param destinations where rows that are sent may go
     * @param last whether nothing is left of the statement afterwards
     * @return the open tasks, if the rows are for the client
     */
    @Nullable
    Tasks run(SortedSet<Server> destinations, boolean last) {
        // If its worker were lost, the outcome of a write that commits by itself would not be known. So it must be
        // short.
        commits = last
                && stage.output() instanceof Output.None
                && !stage.runsCode()
                && servers.size() == 1
                && !servers.firstKey().isCatalog()
                && pace.isQuick();
        run.tally()
                .ran(
                        stage,
                        servers(),
                        servers.values().stream()
                                .mapToInt(ranges -> Math.max(1, ranges.size()))
                                .sum());
        links.declare(servers(), Footprints.effects(stage, footprint));
        Stage.Target target = stage.target();
        Collection<Server> quiet = target != null && target.quiet() ? servers() : List.of();
        quiet.forEach(server -> links.quieten(server, true));
        passGuards("on");
        rehearse();
        long start = System.nanoTime();
        Tasks tasks = null;
        switch (stage.output()) {
            case Output.Client client ->
                tasks = open(!run.interleaved() && transaction.isSingle() && snapshots.readsOnly());
            case Output.None none when stage.calls() != null -> open(false).close();
            case Output.None none -> {
                start(server -> Op.drain(cursor)).values().forEach(reply -> affected += reply.affected());
                run.tally().add(stage, new RunTotals.StageTotals(0, affected, 0, 0));
            }
            case Output.Send send -> send(send, destinations);
        }
        quiet.forEach(server -> links.quieten(server, false));
        passGuards("off");
        long nanos = System.nanoTime() - start;
        run.tally().add(stage, new RunTotals.StageTotals(0, 0, 0, nanos));
        pace.ran(nanos, tasks == null ? run.tally().of(stage).orElseThrow().rows() : tasks.rowsIfAllHere());
        return tasks;
    }

    private void rehearse() {
        Rehearsals rehearsals = run.tally().rehearsals();
        if (rehearsals != null && rehearsals.wants(stage) && !snapshots.runsAlone(stage)) {
            exchange.flush(servers(), entry);
            TaskSql explain =
                    run.arguments().written(stage.sql().wrap(rehearsals.command() + " ", ""), exchange::input);
            rehearsals.run(links, stage, servers(), explain);
        }
    }

    private void passGuards(String value) {
        Stage.Target target = stage.target();
        boolean unguarded = target != null && target.fires() == Stage.Fires.UNGUARDED;
        if (unguarded || stage.code().proved()) {
            Op set = Op.execute("SET LOCAL howdah." + (unguarded ? "claimed" : "proved") + " = " + value);
            servers().forEach(server -> links.later(server, set));
        }
    }

    private void send(Output.Send send, SortedSet<Server> destinations) {
        exchange.declare(send);
        boolean stays = send.route() instanceof Output.Keep;
        boolean fromCatalog = servers.containsKey(Server.CATALOG);
        if (stage.calls() != null || (!stays && (fromCatalog || destinations.contains(Server.CATALOG)))) {
            // No other command goes to a sender meanwhile, unless it is a receiver too.
            Tasks tasks = open(Collections.disjoint(servers(), destinations));
            try {
                exchange.relay(
                        send,
                        tasks,
                        fromCatalog ? Server.CATALOG : servers.firstKey(),
                        stays ? servers() : destinations,
                        entry);
            } finally {
                tasks.close();
            }
            return;
        }
        if (!stays) {
            exchange.flush(destinations, entry);
        }
        start(server -> exchange.shipping(send, server, stays ? List.of(server) : destinations)
                        .ofCursor(cursor))
                .forEach((server, totals) -> {
                    affected += totals.affected();
                    exchange.arrived(send, server, totals.shipped());
                    run.tally().sent(stage, totals);
                    run.moved(stays ? 0 : totals.shippedBytes());
                });
    }

    private Tasks open(boolean readsAhead) {
        Stage.Calls calls = stage.calls();
        if (calls != null) {
            Op.Mode mode =
                    stage.needsSnapshot() && snapshots.isPinned(Server.CATALOG) ? Op.Mode.PINNED : Op.Mode.PORTAL;
            CallingStage calling = new CallingStage(
                    run, calls, new Stepper.Caller(snapshots.pins(run.schemaVersion()), entry.tableNames()));
            CallingStage.Opener opener =
                    withTwins -> open(mode, written(Server.CATALOG).rewritten(withTwins));
            return Tasks.of(run, stage, calling.run(cursor, opener));
        }
        // A cursor's statement does no work until its first fetch.
        boolean fetches = !(run.interleaved() && stage.output() instanceof Output.Client && stage.role() == Role.READ);
        Map<Server, Answer> first = start(server -> fetches ? Op.fetch(cursor) : null);
        Tasks tasks = new Tasks(run, stage, cursor, readsAhead && !servers.containsKey(Server.CATALOG));
        first.forEach((server, reply) -> tasks.add(server, fetches ? reply : null));
        return tasks;
    }

    /** Opens the cursor on each server, and follows that with the given step, if any. */
    private Map<Server, Answer> start(Function<Server, @Nullable Op> then) {
        boolean writesAtOnce = stage.role() == Role.DIRECT && snapshots.needsSignals(servers());
        boolean inHold = writesAtOnce
                ? snapshots.isUndoable() && pace.fitsInHold()
                : snapshots.isLeftTo(stage) && servers.size() > 1;
        boolean signals = writesAtOnce && !inHold;
        if (signals) {
            startAtOneMoment();
        }
        Function<Server, List<Op>> steps = server -> steps(server, !signals, then.apply(server));
        Map<Server, Answer> replies = inHold ? runInHold(steps) : call(steps);
        if (replies.values().stream().anyMatch(Answer::stale)) {
            closeCursors();
            throw new StalePlan();
        }
        Integer group = signals ? mayMissMovedRows() : null;
        if (group != null && Departures.since(links, servers(), List.of(group))) {
            closeCursors();
            throw new Overtaken();
        }
        if (stage.role() == Role.DIRECT && changesOnlyCountedRows() && !commits) {
            replies.forEach((server, reply) -> {
                if (reply.affected() == 0
                        && (stage.output() instanceof Output.None
                                || (reply.done() && reply.batch().count() == 0))) {
                    links.changedNothing(server);
                }
            });
        }
        return replies;
    }

    /** The group of the rows that it changes or deletes, if a key update could take one away meanwhile. */
    private @Nullable Integer mayMissMovedRows() {
        Stage.Target target = stage.target();
        return target != null
                        && snapshots.isUndoable()
                        && target.relation().placement() instanceof Placement.Hashed hashed
                ? hashed.group().id()
                : null;
    }

    /** An upsert or a MERGE can also lock rows that it does not count. */
    private boolean changesOnlyCountedRows() {
        Stage.Target target = stage.target();
        return target != null
                && !stage.runsCode()
                && (target.command().equals("UPDATE") || target.command().equals("DELETE"));
    }

    private List<Op> steps(Server server, boolean opens, @Nullable Op then) {
        boolean alone = snapshots.runsAlone(stage);
        List<Op> all = alone ? new ArrayList<>() : entry.steps(server);
        if (opens) {
            all.add(openStep(server));
        }
        if (snapshots.isLeftTo(stage) || (!snapshots.isPinned(server) && entry.needsSecondCheck(server))) {
            all.add(Op.recallVersion(run.schemaVersion()));
        }
        if (then != null) {
            all.add(then);
        }
        if (alone) {
            // With no lock on the catalog, a task that kept its locks while another waited could deadlock with DDL.
            all.add(Op.release(servers.size() == 1));
        }
        return all;
    }

    private Map<Server, Answer> runInHold(Function<Server, List<Op>> steps) {
        Map<Server, Answer> replies = links.tryAtOneMoment(servers(), steps);
        if (replies == null
                || (snapshots.runsAlone(stage)
                        && replies.values().stream().anyMatch(reply -> !reply.done() && !reply.stale()))) {
            closeCursors();
            throw pace.overtaken();
        }
        return replies;
    }

    private void closeCursors() {
        servers().forEach(server -> links.tidyLater(server, Op.close(cursor)));
    }

    private Map<Server, Answer> call(Function<Server, List<Op>> steps) {
        List<Server> order = List.copyOf(servers());
        boolean hasSnapshots = stage.role() == Role.READ
                && !stage.code().writes()
                && order.stream().allMatch(snapshots::isTaken);
        Footprint reads = hasSnapshots ? Footprint.NO_ROWS : footprint;
        Answer committed =
                commits ? transaction.commitAfter(order.getFirst(), () -> steps.apply(order.getFirst()), reads) : null;
        if (committed != null) {
            return Map.of(order.getFirst(), committed);
        }
        List<Answer> replies = stage.role() == Role.LOCK || stage.role() == Role.APPLY_IN_ORDER
                ? order.stream()
                        .map(server -> links.call(server, steps.apply(server), reads))
                        .toList()
                : links.callAll(order, steps, reads);
        Map<Server, Answer> byServer = new TreeMap<>();
        for (int i = 0; i < order.size(); i++) {
            byServer.put(order.get(i), replies.get(i));
        }
        return byServer;
    }

    /** Commits wait until each worker's write has its snapshot, so planning, which can be slow, comes before. */
    private void startAtOneMoment() {
        links.callAll(
                servers(),
                server -> {
                    List<Op> steps = entry.steps(server);
                    if (mayMissMovedRows() != null) {
                        steps.add(Op.prepared(Departures.WATCH));
                    }
                    steps.add(Op.plan(written(server)));
                    return steps;
                },
                Footprint.NO_ROWS);
        links.atOneMoment(servers(), server -> List.of(open(Op.Mode.SIGNALLING, TaskSql.of("", List.of()))));
    }

    private TaskSql written(Server server) {
        if (stage.sites() instanceof Sites.Shards shards) {
            run.arguments().set(shards.parameter(), Quote.array(servers.getOrDefault(server, List.of())));
        }
        return run.arguments().written(stage.sql(), exchange::input);
    }

    private Op openStep(Server server) {
        Op.Mode mode = mode(server);
        boolean routed = stage.sites() instanceof Sites.Owners && servers.size() == 1 && mode != Op.Mode.COPY;
        boolean binds = mode != Op.Mode.CURSOR
                && mode != Op.Mode.PINNED
                && !(stage.sites() instanceof Sites.Shards)
                && (routed || pace.isQuick())
                && stage.rights().isEmpty()
                && !links.session().isActing();
        TaskSql sql = binds ? BoundSql.of(stage.sql()).with(run, exchange::input) : null;
        return sql == null ? open(mode, written(server)) : open(mode == Op.Mode.COPY ? Op.Mode.STREAM : mode, sql);
    }

    private Op open(Op.Mode mode, TaskSql sql) {
        Op open = Op.open(cursor, mode, sql, stage.output() instanceof Output.Client, snapshots.pin());
        return stage.role() == Role.READ && !stage.rights().isEmpty() ? links.lentBy(stage.rights(), open) : open;
    }

    private Op.Mode mode(Server server) {
        boolean toClient = stage.output() instanceof Output.Client;
        if (stage.role() != Role.READ) {
            return Op.Mode.PORTAL;
        }
        if (snapshots.isLeftTo(stage)) {
            return snapshots.runsAlone(stage) ? Op.Mode.STREAM : Op.Mode.PORTAL;
        }
        if (stage.needsSnapshot() && snapshots.isPinned(server)) {
            return Op.Mode.PINNED;
        }
        if (toClient && run.interleaved()) {
            return Op.Mode.CURSOR;
        }
        // COPY cannot be stopped without aborting the transaction, and the catalog's may have more to do.
        boolean mayStopEarly = toClient && (servers.size() == 1 || !transaction.isSingle() || !snapshots.readsOnly());
        return mayStopEarly ? Op.Mode.PORTAL : Op.Mode.COPY;
    }
}
