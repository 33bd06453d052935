package io.howdah.coordinator.transaction.link;

import io.grpc.Channel;
import io.grpc.stub.StreamObserver;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.model.Row;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.node.exchange.Peers;
import io.howdah.node.loop.Loops;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Failure;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentServer;
import io.howdah.rpc.SegmentServiceGrpc;
import io.howdah.rpc.SegmentStart;
import io.howdah.rpc.SegmentTable;
import io.howdah.rpc.Settings;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A statement's use of a worker's connection to one segment. It takes one command at a time, and any thread may close it. */
public final class SegmentLink implements AutoCloseable {
    private static final long CANCEL_CHECK_MILLIS = 20;
    private static final long RETIRE_SECONDS = 10;

    /** The settings that decide how values are read and written as text, with what they are if a session leaves them. */
    private static final Map<String, String> TEXT_SETTINGS =
            Map.of("TimeZone", "UTC", "DateStyle", "ISO, MDY", "IntervalStyle", "postgres", "bytea_output", "hex");

    private final Links links;
    private final Worker worker;
    private final String server;
    private final StreamObserver<SegmentCommand> commands;
    private @Nullable SegmentStart start;
    private CompletableFuture<Reply> awaited = new CompletableFuture<>();
    private @Nullable SqlError ended;

    private SegmentLink(Links links, Server worker, String server, @Nullable SegmentStart start) {
        this.links = links;
        this.worker = links.cluster().worker(worker);
        this.server = server;
        this.start = start;
        this.commands = SegmentServiceGrpc.newStub(channel(links, worker)).read(new Replies());
    }

    /**
     * One with a snapshot of its own.
     *
     * @param tables all that will be read through it
     */
    public static SegmentLink alone(
            Links links, Server worker, SegmentLogins.Login login, Collection<RemoteTable> tables) {
        return new SegmentLink(
                links, worker, login.server(), start(links, login, tables).build());
    }

    /** One with the snapshot that the transaction has there, and so with the worker that has that, if it is not the first. */
    public static SegmentLink sharing(
            Links links, Server worker, SegmentLogins.Login login, Collection<RemoteTable> tables) {
        SegmentStart.Builder start = start(links, login, tables);
        SegmentHolds.Hold hold = links.segmentHolds().of(start.getLogin(), () -> {
            String name = links.id() + "/" + links.nextId();
            SegmentLink holder = new SegmentLink(links, worker, login.server(), null);
            try {
                holder.call(SegmentCommand.newBuilder().setHold(name));
            } catch (SqlError e) {
                holder.close();
                throw e;
            }
            return new SegmentHolds.Hold(name, holder);
        });
        return new SegmentLink(
                links,
                hold.link().worker(),
                login.server(),
                start.setHold(hold.name()).build());
    }

    private static SegmentStart.Builder start(Links links, SegmentLogins.Login login, Collection<RemoteTable> tables) {
        SegmentLogins.requireComplete(login);
        Settings.Builder settings = Settings.newBuilder();
        TEXT_SETTINGS.forEach((name, usual) ->
                settings.putValues(name, links.session().settings().getOrDefault(name, usual)));
        SegmentStart.Builder start = SegmentStart.newBuilder().setSettings(settings);
        start.getLoginBuilder()
                .setServer(login.server())
                .setMapping(login.mapping())
                .setUser(login.user())
                .setEncryptedPassword(login.encryptedPassword())
                .putAllOptions(login.options());
        for (RemoteTable table : tables) {
            SegmentTable.Builder declared = start.addTablesBuilder().setName(table.name());
            table.columns()
                    .forEach(column ->
                            declared.addColumnsBuilder().setName(column.name()).setType(column.type()));
        }
        return start;
    }

    private static Channel channel(Links links, Server worker) {
        return links.cluster().onAny(links.cluster().worker(worker)).channel(Loops.nearest());
    }

    /**
     * Deals the workers out to these servers. The first name decides where it starts, so that tables with few segments spread
     * too, and a statement that comes again finds its connections.
     */
    public static List<Server> workersFor(Links links, List<String> servers) {
        List<Server> workers = links.workers();
        if (workers.isEmpty()) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "the cluster has no workers");
        }
        return IntStream.range(0, servers.size())
                .mapToObj(
                        i -> workers.get(Math.floorMod((long) servers.getFirst().hashCode() + i, workers.size())))
                .toList();
    }

    /** Has the workers close the connections that they keep to a server. Nobody waits, since those expire anyway. */
    public static void retire(Links links, String server) {
        SegmentServer named = SegmentServer.newBuilder().setName(server).build();
        for (Server each : links.workers()) {
            var unused = SegmentServiceGrpc.newFutureStub(channel(links, each))
                    .withDeadlineAfter(RETIRE_SECONDS, TimeUnit.SECONDS)
                    .retire(named);
        }
    }

    public Server worker() {
        return worker.server();
    }

    /** Starts a query, and returns its first batch. */
    public Answer open(String sql, boolean countsCharacters, int batchBytes, boolean forClient) {
        return call(query(sql, countsCharacters, batchBytes).setForClient(forClient));
    }

    /** The rows of a query, all at once. */
    public List<Row> rows(String sql) {
        Answer batch = open(sql, false, RowWriter.BATCH_BYTES, false);
        List<Row> rows = new ArrayList<>(batch.rows());
        while (!batch.done()) {
            batch = fetch(RowWriter.BATCH_BYTES);
            rows.addAll(batch.rows());
        }
        return rows;
    }

    /** The answer to a query about the server, which a connection asks only once. It has no rows if the query fails. */
    public List<Row> probe(String sql) {
        return call(SegmentCommand.newBuilder().setProbe(sql)).rows();
    }

    public Answer fetch(int batchBytes) {
        return call(SegmentCommand.newBuilder().setBatchBytes(batchBytes));
    }

    /** Puts all of a query's rows into an input on the worker, and returns only their count and size. */
    public Answer keep(String sql, boolean countsCharacters, int batchBytes, StageInput input) {
        Delivery.Builder place =
                Delivery.newBuilder().setTransactionId(links.id()).setInput(input.message);
        return call(query(sql, countsCharacters, batchBytes).setKeep(place));
    }

    private static SegmentCommand.Builder query(String sql, boolean countsCharacters, int batchBytes) {
        return SegmentCommand.newBuilder()
                .setQuery(sql)
                .setCountsCharacters(countsCharacters)
                .setBatchBytes(batchBytes);
    }

    /** Waits for the reply, unless the request is cancelled. The first command connects. */
    private Answer call(SegmentCommand.Builder command) {
        Reply reply = await(send(command.build()));
        if (reply.hasFailure()) {
            Failure failure = reply.getFailure();
            // The context also tells a table that the segment lacks from one that was dropped here.
            throw Steps.error(failure.toBuilder()
                    .setMessage("segment \"" + server + "\": " + failure.getMessage())
                    .setContext("foreign segment")
                    .setNode(server)
                    .clearPosition()
                    .build());
        }
        return new Answer(reply);
    }

    private synchronized CompletableFuture<Reply> send(SegmentCommand command) {
        if (ended != null) {
            throw ended;
        }
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        awaited = reply;
        commands.onNext(
                start == null ? command : command.toBuilder().setStart(start).build());
        start = null;
        return reply;
    }

    private Reply await(CompletableFuture<Reply> reply) {
        while (true) {
            links.cancellation().check();
            try {
                return reply.get(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                // The segment's own time-outs are the worker's to enforce.
            } catch (ExecutionException e) {
                throw (SqlError) Objects.requireNonNull(e.getCause());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SqlError(SqlState.QUERY_CANCELED, "the coordinator is shutting down");
            }
        }
    }

    /** Stops what the segment is running. A call that is waiting fails with this error. */
    public synchronized void end(SqlError why) {
        if (ended == null) {
            ended = why;
            awaited.completeExceptionally(why);
            commands.onCompleted();
        }
    }

    @Override
    public void close() {
        end(new SqlError(SqlState.QUERY_CANCELED, "the statement has ended"));
    }

    private synchronized void receive(Reply reply) {
        awaited.complete(reply);
    }

    private final class Replies implements StreamObserver<Reply> {
        private final MessagePieces.Joiner joiner = new MessagePieces.Joiner();

        @Override
        public void onNext(Reply part) {
            Reply reply = joiner.add(part);
            if (reply != null) {
                receive(reply);
            }
        }

        @Override
        public void onError(Throwable cause) {
            end(Peers.unreachable(worker.name(), cause));
        }

        @Override
        public void onCompleted() {
            close();
        }
    }
}
