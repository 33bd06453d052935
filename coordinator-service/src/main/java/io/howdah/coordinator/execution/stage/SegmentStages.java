package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
import io.howdah.coordinator.execution.stage.SegmentQueries.Query;
import io.howdah.coordinator.execution.write.StatementLocks;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SegmentLink;
import io.howdah.coordinator.transaction.link.SegmentLogins;
import io.howdah.coordinator.transaction.link.StageInput;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs a statement's stages on foreign segments. They share one connection for each user mapping, and so one snapshot. */
final class SegmentStages {
    /** What the batches of all segments may come to, since the coordinator holds one of each. */
    private static final int BYTES_IN_FLIGHT = 16 << 20;

    private static final int SMALLEST_BATCH = RowWriter.BATCH_BYTES / 16;

    private final PlanRun run;
    private final Links links;
    private final List<Stage> stages;
    private final Exchange exchange;
    private final StatementLocks entry;
    private final Function<Stage, @Nullable Tasks> inCluster;
    private final SegmentQueries queries;
    private final IdentityHashMap<Stage, List<Sites.Scan>> scans = new IdentityHashMap<>(2);
    private final List<SegmentLink> connections = new ArrayList<>();
    private final Map<Reader, SegmentLink> connectionOf = new HashMap<>();
    private int serverCount;

    private record Mapping(String server, long id) {}

    private record Reader(String server, String role) {}

    /** @param inCluster runs a stage on the catalog or the workers, and returns its open tasks if it has a result */
    SegmentStages(
            PlanRun run,
            List<Stage> stages,
            Exchange exchange,
            StatementLocks entry,
            Function<Stage, @Nullable Tasks> inCluster) {
        this.run = run;
        this.links = run.transaction().links();
        this.stages = stages;
        this.exchange = exchange;
        this.entry = entry;
        this.inCluster = inCluster;
        this.queries = new SegmentQueries(run, inCluster);
    }

    /** A plan's stages, and those that its stages on segments run on their way. */
    static List<Stage> withHelpers(List<Stage> stages) {
        List<Stage> all = new ArrayList<>(stages);
        for (Stage stage : stages) {
            if (stage.sites() instanceof Sites.Segments sites) {
                sites.sent().forEach(sent -> all.add(sent.reader()));
                all.addAll(sites.fallback());
            }
        }
        return all;
    }

    /** @return the open tasks, if the rows are for the client. Closing them ends the connections. */
    @Nullable
    Tasks run(Stage stage) {
        if (scans.isEmpty()) {
            connect();
        }
        run.tally().readSegments(serverCount);
        return run(stage, Objects.requireNonNull(scans.get(stage)));
    }

    private @Nullable Tasks run(Stage stage, List<Sites.Scan> chosen) {
        long start = System.nanoTime();
        Sites.Segments sites = (Sites.Segments) stage.sites();
        List<Query> own = queries.write(sites, chosen, (scan, sql) -> call(scan, link -> link.probe(sql)));
        Set<String> differing = chosen.stream().map(Sites.Scan::server).collect(Collectors.toSet());
        own.forEach(query -> differing.remove(query.scan().server()));
        Tasks forClient = differing.isEmpty() ? null : fallBack(sites.fallback(), differing);
        List<Server> workers = own.stream()
                .map(query -> link(query.scan()).worker())
                .distinct()
                .toList();
        run.tally().ran(stage, workers, own.size());
        if (stage.output() instanceof Output.Send send) {
            // The fallback has started the same input.
            if (differing.isEmpty()) {
                exchange.declare(send);
            }
            if (send.route() instanceof Output.Keep) {
                exchange.flush(workers, entry);
                keep(stage, send, own);
            } else {
                Tasks tasks = new Tasks(run, stage, 0, false);
                open(own, tasks, false);
                exchange.relay(send, tasks, Server.CATALOG, List.of(Server.CATALOG), entry);
            }
        } else {
            forClient = forClient == null ? new Tasks(run, stage, 0, false) : forClient;
            forClient.beforeClose(this::close);
            try {
                open(own, forClient, true);
            } catch (SqlError e) {
                forClient.close();
                throw e;
            }
        }
        run.tally().add(stage, new RunTotals.StageTotals(0, 0, 0, System.nanoTime() - start));
        return forClient;
    }

    private @Nullable Tasks fallBack(List<Stage> fallback, Set<String> servers) {
        Tasks last = null;
        for (Stage stage : fallback) {
            last = stage.sites() instanceof Sites.Segments sites
                    ? run(
                            stage,
                            sites.scans().stream()
                                    .filter(scan -> servers.contains(scan.server()))
                                    .toList())
                    : inCluster.apply(stage);
        }
        return last;
    }

    /** A connection locks all of its tables before its snapshot, so it must know those of later stages too. */
    private void connect() {
        List<Sites.Scan> all = new ArrayList<>();
        for (Stage stage : stages) {
            if (stage.sites() instanceof Sites.Segments sites) {
                List<Sites.Scan> chosen = run.scans(sites);
                scans.put(stage, chosen);
                all.addAll(chosen);
            }
        }
        List<String> servers = all.stream().map(Sites.Scan::server).distinct().toList();
        Map<String, Map<String, SegmentLogins.Login>> logins = new HashMap<>();
        Map<Mapping, List<Sites.Scan>> sharing = new LinkedHashMap<>();
        Map<Mapping, SegmentLogins.Login> mapped = new HashMap<>();
        for (Sites.Scan scan : all) {
            SegmentLogins.Login login = logins.computeIfAbsent(
                            scan.role(), role -> SegmentLogins.read(links, role, servers))
                    .get(scan.server());
            if (login == null) {
                throw new SqlError(
                        SqlState.SERIALIZATION_FAILURE,
                        "server \"" + scan.server() + "\" has just been dropped or renamed");
            }
            Mapping mapping = new Mapping(login.server(), login.mapping());
            mapped.putIfAbsent(mapping, login);
            sharing.computeIfAbsent(mapping, key -> new ArrayList<>()).add(scan);
        }
        List<Server> workers = SegmentLink.workersFor(
                links, sharing.keySet().stream().map(Mapping::server).toList());
        boolean keepsSnapshots = links.characteristics().isolation().keepsSnapshot()
                && !run.transaction().isSingle();
        sharing.forEach((mapping, readers) -> {
            List<RemoteTable> tables = readers.stream()
                    .flatMap(scan -> scan.tables().stream())
                    .distinct()
                    .toList();
            Server worker = workers.get(connections.size());
            SegmentLogins.Login login = Objects.requireNonNull(mapped.get(mapping));
            SegmentLink link = keepsSnapshots
                    ? SegmentLink.sharing(links, worker, login, tables)
                    : SegmentLink.alone(links, worker, login, tables);
            connections.add(link);
            readers.forEach(scan -> connectionOf.put(new Reader(scan.server(), scan.role()), link));
        });
        serverCount = servers.size();
    }

    private void open(List<Query> own, Tasks tasks, boolean forClient) {
        // The first batches are small, so that the first row comes soon.
        List<Answer> first = FanOut.map(
                own,
                query -> read(
                        query.scan(),
                        link -> link.open(query.sql(), query.countsCharacters(), SMALLEST_BATCH, forClient)),
                () -> {});
        for (int i = 0; i < own.size(); i++) {
            Sites.Scan scan = own.get(i).scan();
            tasks.add(link(scan).worker(), first.get(i), () -> read(scan, link -> link.fetch(batchBytes())));
        }
    }

    private void keep(Stage stage, Output.Send send, List<Query> own) {
        StageInput input = exchange.input(send.input());
        List<Answer> totals = FanOut.map(
                own,
                query -> read(
                        query.scan(), link -> link.keep(query.sql(), query.countsCharacters(), batchBytes(), input)),
                () -> {});
        for (int i = 0; i < own.size(); i++) {
            Server worker = link(own.get(i).scan()).worker();
            exchange.arrived(send, worker, Map.of(worker.id(), totals.get(i).affected()));
            run.tally().sent(stage, totals.get(i));
            run.moved(totals.get(i).shippedBytes());
        }
    }

    private Answer read(Sites.Scan scan, Function<SegmentLink, Answer> command) {
        Answer reply = call(scan, command);
        run.tally().fromSegments(reply.batch().count() + reply.affected());
        return reply;
    }

    /** One segment's failure stops the others at once, and is what they report. */
    private <T> T call(Sites.Scan scan, Function<SegmentLink, T> command) {
        try {
            return command.apply(link(scan));
        } catch (SqlError e) {
            connections.forEach(link -> link.end(e));
            throw e;
        }
    }

    private int batchBytes() {
        return Math.clamp(BYTES_IN_FLIGHT / connections.size(), SMALLEST_BATCH, RowWriter.BATCH_BYTES);
    }

    private SegmentLink link(Sites.Scan scan) {
        return Objects.requireNonNull(connectionOf.get(new Reader(scan.server(), scan.role())));
    }

    void close() {
        connections.forEach(SegmentLink::close);
    }
}
