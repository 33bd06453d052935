package io.howdah.coordinator.transaction.link;

import io.grpc.stub.StreamObserver;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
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
import io.howdah.rpc.SegmentServiceGrpc;
import io.howdah.rpc.SegmentStart;
import io.howdah.rpc.SegmentTable;
import io.howdah.rpc.Settings;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A connection to one segment, which a worker holds. It takes one command at a time, and any thread may close it. */
public final class SegmentLink implements AutoCloseable {
    private static final long CANCEL_CHECK_MILLIS = 20;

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

    /** @param tables all that will be read through it */
    public SegmentLink(Links links, Server worker, SegmentLogins.Login login, Collection<RemoteTable> tables) {
        SegmentLogins.requireComplete(login);
        this.links = links;
        this.worker = links.cluster().worker(worker);
        this.server = login.server();
        Settings.Builder settings = Settings.newBuilder();
        TEXT_SETTINGS.forEach((name, usual) ->
                settings.putValues(name, links.session().settings().getOrDefault(name, usual)));
        SegmentStart.Builder first = SegmentStart.newBuilder().setSettings(settings);
        first.getLoginBuilder()
                .setServer(server)
                .setUser(login.user())
                .setEncryptedPassword(login.encryptedPassword())
                .putAllOptions(login.options());
        for (RemoteTable table : tables) {
            SegmentTable.Builder declared = first.addTablesBuilder().setName(table.name());
            table.columns()
                    .forEach(column ->
                            declared.addColumnsBuilder().setName(column.name()).setType(column.type()));
        }
        this.start = first.build();
        this.commands = SegmentServiceGrpc.newStub(
                        links.cluster().onAny(this.worker).channel(Loops.nearest()))
                .read(new Replies());
    }

    /** Deals the workers out to so many segments. It starts anywhere, so that statements with few segments spread too. */
    public static List<Server> workersFor(Links links, int segments) {
        List<Server> workers = links.workers();
        if (workers.isEmpty()) {
            throw new SqlError(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "the cluster has no workers");
        }
        int first = ThreadLocalRandom.current().nextInt(workers.size());
        return IntStream.range(0, segments)
                .mapToObj(i -> workers.get((first + i) % workers.size()))
                .toList();
    }

    public Server worker() {
        return worker.server();
    }

    /** Starts a query, and returns its first batch. */
    public Answer open(String sql, boolean countsCharacters, int batchBytes, boolean forClient) {
        return call(query(sql, countsCharacters, batchBytes).setForClient(forClient));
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
