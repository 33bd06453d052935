package io.howdah.coordinator.executor;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.plan.Sites;
import io.howdah.coordinator.plan.Stage;
import io.howdah.coordinator.segment.Logins;
import io.howdah.coordinator.segment.SegmentLink;
import io.howdah.coordinator.transaction.Parallel;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentLogin;
import io.howdah.rpc.SegmentTable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs a statement's stages on foreign segments. They share one connection to each, and so one snapshot. */
final class SegmentStages {
    /** What the batches of all segments may come to, since the coordinator holds one of each. */
    private static final int BYTES_IN_FLIGHT = 16 << 20;

    private static final int SMALLEST_BATCH = RowWriter.BATCH_BYTES / 16;

    private final Run run;
    private final Transaction transaction;
    private final List<Stage> stages;
    private final IdentityHashMap<Stage, List<Sites.Scan>> scans = new IdentityHashMap<>();
    private final Map<String, SegmentLink> links = new LinkedHashMap<>();

    SegmentStages(Run run, List<Stage> stages) {
        this.run = run;
        this.transaction = run.transaction();
        this.stages = stages;
    }

    /** @return the open tasks, if the rows are for the client. Closing them ends the connections. */
    @Nullable
    Tasks run(Stage stage, Exchange exchange, Entry entry) {
        long start = System.nanoTime();
        if (scans.isEmpty()) {
            connect();
        }
        List<Sites.Scan> own = Objects.requireNonNull(scans.get(stage));
        List<Server> workers =
                own.stream().map(scan -> link(scan).worker()).distinct().toList();
        run.tally().ran(stage, workers, own.size());
        run.tally().readSegments(links.size());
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
            exchange.relay(stage, send, open(stage, own), Server.CATALOG, List.of(Server.CATALOG), entry);
        }
        run.tally().add(stage, new Tally.StageTotals(0, 0, 0, System.nanoTime() - start));
        return forClient;
    }

    /** A connection locks all of its tables before its snapshot, so it must know those of later stages too. */
    private void connect() {
        Map<String, Set<SegmentTable>> tables = new TreeMap<>();
        for (Stage stage : stages) {
            if (stage.sites() instanceof Sites.Segments segments) {
                List<Sites.Scan> chosen = run.scans(segments);
                scans.put(stage, chosen);
                chosen.forEach(scan -> tables.computeIfAbsent(scan.server(), server -> new LinkedHashSet<>())
                        .addAll(scan.tables()));
            }
        }
        Map<String, SegmentLogin> logins = Logins.read(transaction, tables.keySet());
        List<Server> workers = SegmentLink.workersFor(transaction, tables.size());
        tables.forEach((server, read) -> {
            SegmentLogin login = logins.get(server);
            if (login == null) {
                throw new SqlError(
                        SqlState.SERIALIZATION_FAILURE, "server \"" + server + "\" has just been dropped or renamed");
            }
            links.put(server, new SegmentLink(transaction, workers.get(links.size()), login, read));
        });
    }

    private Tasks open(Stage stage, List<Sites.Scan> own) {
        // The first batches are small, so that the first row comes soon.
        List<Reply> first = Parallel.map(
                own,
                scan -> call(
                        scan,
                        query(scan)
                                .setBatchBytes(SMALLEST_BATCH)
                                .setForClient(stage.output() instanceof Output.Client)),
                () -> {});
        Tasks tasks = new Tasks(run, stage, 0, false);
        for (int i = 0; i < own.size(); i++) {
            Sites.Scan scan = own.get(i);
            tasks.add(
                    link(scan).worker(),
                    first.get(i),
                    () -> call(scan, SegmentCommand.newBuilder().setBatchBytes(batchBytes())));
        }
        return tasks;
    }

    private void keep(Stage stage, Output.Send send, List<Sites.Scan> own, Exchange exchange) {
        Delivery input = Delivery.newBuilder()
                .setTransactionId(transaction.id())
                .setInput(exchange.input(send.input()))
                .build();
        List<Reply> totals = Parallel.map(
                own, scan -> call(scan, query(scan).setBatchBytes(batchBytes()).setKeep(input)), () -> {});
        for (int i = 0; i < own.size(); i++) {
            Server worker = link(own.get(i)).worker();
            Reply total = totals.get(i);
            exchange.shipped(
                    stage,
                    send,
                    worker,
                    total.toBuilder()
                            .putShipped(worker.id(), total.getAffected())
                            .build());
        }
    }

    private SegmentCommand.Builder query(Sites.Scan scan) {
        return SegmentCommand.newBuilder()
                .setQuery(scan.sql().render(run.arguments()::literal))
                .setCountsCharacters(scan.countsCharacters());
    }

    /** One segment's failure stops the others at once, and is what they report. */
    private Reply call(Sites.Scan scan, SegmentCommand.Builder command) {
        try {
            Reply reply = link(scan).call(command.build());
            run.tally().fromSegments(reply.getRows().getCount() + reply.getAffected());
            return reply;
        } catch (SqlError e) {
            links.values().forEach(link -> link.end(e));
            throw e;
        }
    }

    private int batchBytes() {
        return Math.clamp(BYTES_IN_FLIGHT / links.size(), SMALLEST_BATCH, RowWriter.BATCH_BYTES);
    }

    private SegmentLink link(Sites.Scan scan) {
        return Objects.requireNonNull(links.get(scan.server()));
    }

    void close() {
        links.values().forEach(SegmentLink::close);
    }
}
