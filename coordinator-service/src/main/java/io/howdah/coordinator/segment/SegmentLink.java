package io.howdah.coordinator.segment;

import io.grpc.stub.StreamObserver;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.cluster.Worker;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.Peers;
import io.howdah.node.Pieces;
import io.howdah.rpc.Failure;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentLogin;
import io.howdah.rpc.SegmentServiceGrpc;
import io.howdah.rpc.SegmentStart;
import io.howdah.rpc.SegmentTable;
import io.howdah.rpc.Settings;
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

    private final Transaction transaction;
    private final Worker worker;
    private final String server;
    private final StreamObserver<SegmentCommand> commands;
    private @Nullable SegmentStart start;
    private CompletableFuture<Reply> awaited = new CompletableFuture<>();
    private @Nullable SqlError ended;

    /** @param tables all that will be read through it */
    public SegmentLink(Transaction transaction, Server worker, SegmentLogin login, Collection<SegmentTable> tables) {
        Logins.requireComplete(login);
        this.transaction = transaction;
        this.worker = transaction.cluster().worker(worker);
        this.server = login.getServer();
        Settings.Builder settings = Settings.newBuilder();
        TEXT_SETTINGS.forEach((name, usual) ->
                settings.putValues(name, transaction.session().settings().getOrDefault(name, usual)));
        this.start = SegmentStart.newBuilder()
                .setLogin(login)
                .setSettings(settings)
                .addAllTables(tables)
                .build();
        this.commands = SegmentServiceGrpc.newStub(transaction.cluster().channel(this.worker))
                .read(new Replies());
    }

    /** Deals the workers out to so many segments. It starts anywhere, so that statements with few segments spread too. */
    public static List<Server> workersFor(Transaction transaction, int segments) {
        List<Server> workers = transaction.workers();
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

    /** Waits for the reply, unless the request is cancelled. The first command connects. */
    public Reply call(SegmentCommand command) {
        Reply reply = await(send(command));
        if (reply.hasFailure()) {
            Failure failure = reply.getFailure();
            // The context also tells a table that the segment lacks from one that was dropped here.
            throw new SqlError(failure.toBuilder()
                    .setMessage("segment \"" + server + "\": " + failure.getMessage())
                    .setContext("foreign segment")
                    .setNode(server)
                    .clearPosition()
                    .build());
        }
        return reply;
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
            transaction.cancellation().check();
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
        private final Pieces.Joiner joiner = new Pieces.Joiner();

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
