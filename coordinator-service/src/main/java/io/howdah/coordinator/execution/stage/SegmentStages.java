package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.RunTotals;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a statement's stages on foreign segments. They share one connection for each user mapping, and so one snapshot. */
final class SegmentStages {
    /** What the batches of all segments may come to, since the coordinator holds one of each. */
    private static final int BYTES_IN_FLIGHT = 16 << 20;

    private static final int SMALLEST_BATCH = RowWriter.BATCH_BYTES / 16;

    private final PlanRun run;
    private final Links links;
    private final List<Stage> stages;
    private final IdentityHashMap<Stage, List<Sites.Scan>> scans = new IdentityHashMap<>();
    private final List<SegmentLink> connections = new ArrayList<>();
    private final IdentityHashMap<Sites.Scan, SegmentLink> connectionOf = new IdentityHashMap<>();
    private int serverCount;

    private record Mapping(String server, long id) {}

    SegmentStages(PlanRun run, List<Stage> stages) {
        this.run = run;
        this.links = run.transaction().links();
        this.stages = stages;
    }

    /** @return the open tasks, if the rows are for the client. Closing them ends the connections. */
    @Nullable
    Tasks run(Stage stage, Exchange exchange, StatementLocks entry) {
        long start = System.nanoTime();
        if (scans.isEmpty()) {
            connect();
        }
        List<Sites.Scan> own = Objects.requireNonNull(scans.get(stage));
        List<Server> workers =
                own.stream().map(scan -> link(scan).worker()).distinct().toList();
        run.tally().ran(stage, workers, own.size());
        run.tally().readSegments(serverCount);
        Tasks forClient = null;
        if (!(stage.output() instanceof Output.Send send)) {
            forClient = open(stage, own);
            forClient.beforeClose(this::close);
        } else if (send.route() instanceof Output.Keep) {
            exchange.declare(send);
            exchange.flush(workers, entry);
            keep(stage, send, own, exchange);
        } else {
            exchange.declare(send);
            exchange.relay(send, open(stage, own), Server.CATALOG, List.of(Server.CATALOG), entry);
        }
        run.tally().add(stage, new RunTotals.StageTotals(0, 0, 0, System.nanoTime() - start));
        return forClient;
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
        List<Server> workers = SegmentLink.workersFor(links, sharing.size());
        sharing.forEach((mapping, readers) -> {
            List<RemoteTable> tables = readers.stream()
                    .flatMap(scan -> scan.tables().stream())
                    .distinct()
                    .toList();
            SegmentLink link = new SegmentLink(
                    links, workers.get(connections.size()), Objects.requireNonNull(mapped.get(mapping)), tables);
            connections.add(link);
            readers.forEach(scan -> connectionOf.put(scan, link));
        });
        serverCount = servers.size();
    }

    private Tasks open(Stage stage, List<Sites.Scan> own) {
        // The first batches are small, so that the first row comes soon.
        boolean forClient = stage.output() instanceof Output.Client;
        List<Answer> first = FanOut.map(
                own,
                scan -> call(scan, link -> link.open(sql(scan), scan.countsCharacters(), SMALLEST_BATCH, forClient)),
                () -> {});
        Tasks tasks = new Tasks(run, stage, 0, false);
        for (int i = 0; i < own.size(); i++) {
            Sites.Scan scan = own.get(i);
            tasks.add(link(scan).worker(), first.get(i), () -> call(scan, link -> link.fetch(batchBytes())));
        }
        return tasks;
    }

    private void keep(Stage stage, Output.Send send, List<Sites.Scan> own, Exchange exchange) {
        StageInput input = exchange.input(send.input());
        List<Answer> totals = FanOut.map(
                own,
                scan -> call(scan, link -> link.keep(sql(scan), scan.countsCharacters(), batchBytes(), input)),
                () -> {});
        for (int i = 0; i < own.size(); i++) {
            Server worker = link(own.get(i)).worker();
            exchange.arrived(send, worker, Map.of(worker.id(), totals.get(i).affected()));
            run.tally().sent(stage, totals.get(i));
        }
    }

    private String sql(Sites.Scan scan) {
        return scan.sql().render(run.arguments()::literal);
    }

    /** One segment's failure stops the others at once, and is what they report. */
    private Answer call(Sites.Scan scan, Function<SegmentLink, Answer> command) {
        try {
            Answer reply = command.apply(link(scan));
            run.tally().fromSegments(reply.batch().count() + reply.affected());
            return reply;
        } catch (SqlError e) {
            connections.forEach(link -> link.end(e));
            throw e;
        }
    }

    private int batchBytes() {
        return Math.clamp(BYTES_IN_FLIGHT / connections.size(), SMALLEST_BATCH, RowWriter.BATCH_BYTES);
    }

    private SegmentLink link(Sites.Scan scan) {
        return Objects.requireNonNull(connectionOf.get(scan));
    }

    void close() {
        connections.forEach(SegmentLink::close);
    }
}
