package io.howdah.worker.foreign;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.Node;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentStart;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Runs one stream's commands. It reads only when asked, so a slow reader slows the segment. */
final class SegmentStream implements StreamObserver<SegmentCommand> {
    private final Node node;
    private final SegmentPool pool;
    private final Map<String, SegmentTransaction> holds;
    private final ServerCallStreamObserver<Reply> replies;

    /** An empty element ends the stream. */
    private final BlockingQueue<Optional<SegmentCommand>> commands = new LinkedBlockingQueue<>();

    private final MessagePieces.Sender<Reply> sender;
    private volatile @Nullable SegmentRead read;
    private @Nullable String hold;
    private volatile boolean ended;

    private SegmentStream(
            Node node,
            SegmentPool pool,
            Map<String, SegmentTransaction> holds,
            ServerCallStreamObserver<Reply> replies) {
        this.node = node;
        this.pool = pool;
        this.holds = holds;
        this.replies = replies;
        this.sender = MessagePieces.Sender.ofReplies(replies, replies::isCancelled);
    }

    /** @param holds the transactions that outlast a statement, by name */
    static SegmentStream start(
            Node node,
            SegmentPool pool,
            Map<String, SegmentTransaction> holds,
            ServerCallStreamObserver<Reply> replies) {
        SegmentStream stream = new SegmentStream(node, pool, holds, replies);
        // With a handler, replying on a cancelled stream does nothing, where it would throw.
        replies.setOnCancelHandler(() -> {});
        Thread.startVirtualThread(stream::serve);
        return stream;
    }

    private void serve() {
        boolean succeeded = true;
        try {
            for (Optional<SegmentCommand> next = commands.take(); next.isPresent(); next = commands.take()) {
                SegmentCommand command = next.get();
                Reply reply = Node.reply(() -> run(command));
                succeeded &= !reply.hasFailure();
                sender.send(reply);
            }
            replies.onCompleted();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (read != null) {
                read.close(succeeded);
            }
            if (hold != null) {
                Objects.requireNonNull(holds.remove(hold)).end(true);
            }
        }
    }

    private Reply run(SegmentCommand command) {
        if (command.hasHold()) {
            hold = command.getHold();
            holds.put(hold, new SegmentTransaction(pool, true));
            return Reply.getDefaultInstance();
        }
        if (command.hasStart()) {
            read = new SegmentRead(transaction(command.getStart()), command.getStart());
        }
        if (command.hasProbe()) {
            return reading().probe(command.getProbe());
        }
        int batchBytes = command.getBatchBytes();
        Reply batch = command.hasQuery()
                ? reading().query(command.getQuery(), command.getCountsCharacters(), command.getForClient(), batchBytes)
                : reading().fetch(batchBytes);
        return command.hasKeep() ? keep(command.getKeep(), batch, batchBytes) : batch;
    }

    private SegmentTransaction transaction(SegmentStart start) {
        SegmentTransaction transaction =
                start.hasHold() ? holds.get(start.getHold()) : new SegmentTransaction(pool, false);
        if (transaction == null) {
            throw SegmentTransaction.lost();
        }
        return transaction;
    }

    private Reply keep(Delivery destination, Reply first, int batchBytes) {
        long rows = 0;
        long bytes = 0;
        for (Reply batch = first; ; batch = reading().fetch(batchBytes)) {
            rows += batch.getRows().getCount();
            bytes += batch.getRows().getData().size();
            if (!ended) {
                node.deliver(destination.getTransactionId(), destination.getInput(), RowBatch.of(batch.getRows()));
            }
            if (batch.getDone()) {
                return Reply.newBuilder()
                        .setDone(true)
                        .setAffected(rows)
                        .setShippedBytes(bytes)
                        .build();
            }
        }
    }

    private SegmentRead reading() {
        SegmentRead current = read;
        if (current == null || ended) {
            throw new SqlError(SqlState.QUERY_CANCELED, "the statement has ended");
        }
        return current;
    }

    @Override
    public void onNext(SegmentCommand command) {
        commands.add(Optional.of(command));
    }

    @Override
    public void onError(Throwable cause) {
        onCompleted();
    }

    @Override
    public void onCompleted() {
        ended = true;
        commands.add(Optional.empty());
        SegmentRead current = read;
        if (current != null) {
            current.stop();
        }
    }
}
