package io.howdah.coordinator.executor;

import io.howdah.coordinator.cluster.HowdahSetting;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.plan.Sites;
import io.howdah.coordinator.plan.Stage;
import io.howdah.coordinator.plan.Stage.Role;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Footprint;
import io.howdah.model.Quote;
import io.howdah.model.Steps;
import io.howdah.rpc.Open;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Sql;
import io.howdah.rpc.Step;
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

    private final Run run;
    private final Transaction transaction;
    private final Entry entry;
    private final Exchange exchange;
    private final Snapshots snapshots;
    private final Stage stage;
    private final Footprint footprint;
    private final int cursor;
    /** For each server, the ranges of shards that its tasks cover; none unless the stage runs by shard. */
    private final NavigableMap<Server, List<String>> servers = new TreeMap<>();

    private long affected;

    StageRunner(Run run, Entry entry, Exchange exchange, Snapshots snapshots, Stage stage, SortedSet<Server> sites) {
        this.run = run;
        this.transaction = run.transaction();
        this.entry = entry;
        this.exchange = exchange;
        this.snapshots = snapshots;
        this.stage = stage;
        this.footprint = Footprints.of(run, stage);
        this.cursor = transaction.nextId();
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
        int tasks = Math.min(own.length, transaction.session().number(HowdahSetting.MAX_TASKS_PER_WORKER));
        boolean sideBySide = transaction.isSingle()
                && !transaction.characteristics().isolation().keepsSnapshot();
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
     * @return the open tasks, if the rows are for the client
     */
    @Nullable
    Tasks run(SortedSet<Server> destinations) {
        long start = System.nanoTime();
        run.tally()
                .ran(
                        stage,
                        servers(),
                        servers.values().stream()
                                .mapToInt(ranges -> Math.max(1, ranges.size()))
                                .sum());
        if (stage.callsShardLocal()
                || (stage.role() != Role.READ && stage.role() != Role.REREAD && stage.role() != Role.RECHECK)) {
            servers().forEach(server -> transaction.wrote(server, footprint));
        }
        if (stage.callsShardLocal()
                || (stage.target() != null && stage.target().relation().hasTriggers())) {
            servers().stream().filter(server -> !server.isCatalog()).forEach(transaction::ranUserCode);
        } else if (stage.asksTime()) {
            servers().forEach(transaction::showClock);
        }
        Tasks tasks = null;
        switch (stage.output()) {
            case Output.Client client ->
                tasks = open(!run.interleaved() && transaction.isSingle() && snapshots.readsOnly());
            case Output.None none -> {
                start(server -> Exchange.drain(cursor)).values().forEach(reply -> affected += reply.getAffected());
                run.tally().add(stage, new Tally.StageTotals(0, affected, 0, 0));
            }
            case Output.Send send -> send(send, destinations);
        }
        run.tally().add(stage, new Tally.StageTotals(0, 0, 0, System.nanoTime() - start));
        return tasks;
    }

    private void send(Output.Send send, SortedSet<Server> destinations) {
        exchange.declare(send);
        boolean stays = send.route() instanceof Output.Keep;
        boolean fromCatalog = servers.containsKey(Server.CATALOG);
        if (!stays && (fromCatalog || destinations.contains(Server.CATALOG))) {
            // No other command goes to a sender meanwhile, unless it is a receiver too.
            Tasks tasks = open(Collections.disjoint(servers(), destinations));
            try {
                exchange.relay(
                        stage, send, tasks, fromCatalog ? Server.CATALOG : servers.firstKey(), destinations, entry);
            } finally {
                tasks.close();
            }
            return;
        }
        if (!stays) {
            exchange.flush(destinations, entry);
        }
        start(server -> exchange.ship(cursor, send, server, stays ? List.of(server) : destinations))
                .forEach((server, totals) -> {
                    affected += totals.getAffected();
                    exchange.shipped(stage, send, server, totals);
                });
    }

    private Tasks open(boolean readsAhead) {
        // A cursor's statement does no work until its first fetch.
        boolean fetches = !(run.interleaved() && stage.output() instanceof Output.Client && stage.role() == Role.READ);
        Map<Server, Reply> first = start(server -> fetches ? Steps.fetch(cursor) : null);
        Tasks tasks = new Tasks(run, stage, cursor, readsAhead && !servers.containsKey(Server.CATALOG));
        first.forEach((server, reply) -> tasks.add(server, fetches ? reply : null));
        return tasks;
    }

    /** Opens the cursor on each server, and follows that with the given step, if any. */
    private Map<Server, Reply> start(Function<Server, @Nullable Step> then) {
        boolean signals = stage.role() == Role.DIRECT && snapshots.needsSignals(servers());
        if (signals) {
            startAtOneMoment();
        }
        Function<Server, List<Step>> steps = server -> {
            List<Step> all = entry.steps(server);
            if (!signals) {
                all.add(openStep(server));
            }
            if (!snapshots.isPinned(server) && entry.needsSecondCheck(server)) {
                all.add(entry.versionCheck());
            }
            Step last = then.apply(server);
            if (last != null) {
                all.add(last);
            }
            return all;
        };
        List<Server> order = List.copyOf(servers());
        boolean hasSnapshots = stage.role() == Role.READ
                && !stage.callsShardLocal()
                && order.stream().allMatch(snapshots::isTaken);
        Footprint reads = hasSnapshots ? Footprint.NO_ROWS : footprint;
        List<Reply> replies = stage.role() == Role.LOCK || stage.role() == Role.APPLY_IN_ORDER
                ? order.stream()
                        .map(server -> transaction.call(server, steps.apply(server), reads))
                        .toList()
                : transaction.callAll(order, steps, reads);
        if (replies.stream().anyMatch(Reply::getStale)) {
            order.forEach(server -> transaction.later(server, Steps.close(cursor)));
        }
        Map<Server, Reply> byServer = new TreeMap<>();
        IntStream.range(0, order.size()).forEach(i -> byServer.put(order.get(i), Entry.check(replies.get(i))));
        return byServer;
    }

    /** Commits wait until each worker's write has its snapshot, so planning, which can be slow, comes before. */
    private void startAtOneMoment() {
        transaction.callAll(
                servers(),
                server -> {
                    List<Step> steps = entry.steps(server);
                    steps.add(Step.newBuilder().setPlan(written(server)).build());
                    return steps;
                },
                Footprint.NO_ROWS);
        transaction.atOneMoment(servers(), server -> List.of(open(Open.Mode.SIGNALLING, Sql.getDefaultInstance())));
    }

    private Sql written(Server server) {
        if (stage.sites() instanceof Sites.Shards shards) {
            run.arguments().set(shards.parameter(), Quote.array(servers.getOrDefault(server, List.of())));
        }
        return run.arguments().written(stage.sql(), exchange::input);
    }

    private Step openStep(Server server) {
        Open.Mode mode = mode(server);
        boolean binds = mode == Open.Mode.PORTAL
                && servers.size() == 1
                && stage.sites() instanceof Sites.Owners
                && BoundSql.isWorthwhile(stage.sql());
        Sql sql = binds ? BoundSql.of(stage.sql(), run.schemaVersion()).with(run.arguments()) : written(server);
        return open(mode, sql);
    }

    private Step open(Open.Mode mode, Sql sql) {
        return Step.newBuilder()
                .setOpen(Open.newBuilder()
                        .setCursor(cursor)
                        .setMode(mode)
                        .setForClient(stage.output() instanceof Output.Client)
                        .setSql(sql)
                        .setPin(snapshots.pin()))
                .build();
    }

    private Open.Mode mode(Server server) {
        boolean toClient = stage.output() instanceof Output.Client;
        if (stage.role() != Role.READ) {
            return Open.Mode.PORTAL;
        }
        if (stage.needsSnapshot() && snapshots.isPinned(server)) {
            return Open.Mode.PINNED;
        }
        if (toClient && run.interleaved()) {
            return Open.Mode.CURSOR;
        }
        // COPY cannot be stopped without aborting the transaction, and the catalog's may have more to do.
        boolean mayStopEarly = toClient && (servers.size() == 1 || !transaction.isSingle() || !snapshots.readsOnly());
        return mayStopEarly ? Open.Mode.PORTAL : Open.Mode.COPY;
    }
}
