package io.howdah.coordinator.transaction.link;

import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.node.loop.Loops;
import io.howdah.rpc.Command;
import io.howdah.rpc.Frame;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Reply;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** The way to one lease on a worker. */
final class WorkerLink implements Link {
    final int id;

    private final WorkerStream stream;
    private final Queue<CompletableFuture<Reply>> awaited = new ConcurrentLinkedQueue<>();
    private final MessagePieces.Joiner joiner = new MessagePieces.Joiner();

    WorkerLink(WorkerStream stream, int id) {
        this.stream = stream;
        this.id = id;
    }

    @Override
    public Reply call(Command command, Consumer<Notice> listener) {
        try {
            stream.cluster.requireOwn(stream.worker);
        } catch (SqlError e) {
            return Steps.failed(e);
        }
        Reply reply = send(command).join();
        Loops.stepAside(reply.getRows().getData().size());
        return reply;
    }

    /** Sends the command that releases the lease. Once that is answered, the link serves others. */
    CompletableFuture<Reply> finish(Command last) {
        return send(last).thenApply(reply -> {
            if (reply.hasFailure()) {
                // Ending the link releases whatever the command did not.
                stream.forget(this);
                stream.outbox()
                        .send(
                                Frame.newBuilder()
                                        .setLink(id)
                                        .setEnd(Steps.NOTHING)
                                        .build(),
                                Steps.NOTHING);
            } else {
                free();
            }
            return reply;
        });
    }

    /** Lets the link, which holds no lease, serve others. */
    void free() {
        stream.free(this);
    }

    private CompletableFuture<Reply> send(Command command) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        synchronized (this) {
            awaited.add(reply);
            stream.outbox()
                    .send(Frame.newBuilder().setLink(id).setCommand(command).build(), command);
        }
        failIfBroken();
        return reply;
    }

    void take(Frame frame) {
        Reply reply = frame.hasPiece() ? joiner.add(frame.getPiece(), Reply.parser()) : frame.getReply();
        if (reply != null) {
            awaited.remove().complete(reply);
        }
    }

    void failIfBroken() {
        Reply failure = stream.failure();
        if (failure != null) {
            for (CompletableFuture<Reply> next = awaited.poll(); next != null; next = awaited.poll()) {
                next.complete(failure);
            }
        }
    }

    @Override
    public boolean isBroken() {
        return stream.isBroken();
    }

    @Override
    public boolean hasAnswered() {
        return stream.hasAnswered() && !stream.isBroken();
    }

    @Override
    public void cancel(String transactionId) {
        stream.cluster.on(stream.worker).cancel(transactionId);
    }
}
