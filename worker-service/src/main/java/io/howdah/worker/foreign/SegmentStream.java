package io.howdah.worker.foreign;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.model.PasswordCipher;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.Node;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Runs one stream's commands on one connection to a segment. It reads only when asked, so a slow reader slows the segment. */
final class SegmentStream implements StreamObserver<SegmentCommand> {
    private final Node node;
    private final PasswordCipher passwords;
    private final ServerCallStreamObserver<Reply> replies;

    /** An empty element ends the stream. */
    private final BlockingQueue<Optional<SegmentCommand>> commands = new LinkedBlockingQueue<>();

    private volatile @Nullable SegmentConnection connection;
    private final MessagePieces.Sender<Reply> sender;
    private volatile boolean ended;

    private SegmentStream(Node node, PasswordCipher passwords, ServerCallStreamObserver<Reply> replies) {
        this.node = node;
        this.passwords = passwords;
        this.replies = replies;
        this.sender = MessagePieces.Sender.ofReplies(replies, replies::isCancelled);
    }

    static SegmentStream start(Node node, PasswordCipher passwords, ServerCallStreamObserver<Reply> replies) {
        SegmentStream stream = new SegmentStream(node, passwords, replies);
        // With a handler, replying on a cancelled stream does nothing, where it would throw.
        replies.setOnCancelHandler(() -> {});
        Thread.startVirtualThread(stream::serve);
        return stream;
    }

    private void serve() {
        try {
            for (Optional<SegmentCommand> next = commands.take(); next.isPresent(); next = commands.take()) {
                SegmentCommand command = next.get();
                sender.send(Node.reply(() -> run(command)));
            }
            replies.onCompleted();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            disconnect();
        }
    }

    private Reply run(SegmentCommand command) {
        if (command.hasStart()) {
            connection = SegmentConnection.open(command.getStart().getLogin(), passwords);
            connected().begin(command.getStart());
        }
        if (command.hasQuery()) {
            connected()
                    .query(
                            command.getQuery(),
                            command.getCountsCharacters(),
                            command.getForClient() ? ArrivedRows.Limit.EACH_ROW : ArrivedRows.Limit.NONE);
        }
        return command.hasKeep()
                ? keep(command.getKeep(), command.getBatchBytes())
                : connected().fetch(command.getBatchBytes());
    }

    private Reply keep(Delivery destination, int batchBytes) {
        long rows = 0;
        long bytes = 0;
        Reply batch;
        do {
            batch = connected().fetch(batchBytes);
            rows += batch.getRows().getCount();
            bytes += batch.getRows().getData().size();
            if (!ended) {
                node.deliver(destination.getTransactionId(), destination.getInput(), RowBatch.of(batch.getRows()));
            }
        } while (!batch.getDone());
        return Reply.newBuilder()
                .setDone(true)
                .setAffected(rows)
                .setShippedBytes(bytes)
                .build();
    }

    private SegmentConnection connected() {
        SegmentConnection current = connection;
        if (current == null || ended) {
            throw new SqlError(SqlState.QUERY_CANCELED, "the statement has ended");
        }
        return current;
    }

    private void disconnect() {
        SegmentConnection current = connection;
        if (current != null) {
            current.close();
        }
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
        Thread.startVirtualThread(this::disconnect);
    }
}
