package io.howdah.worker;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.model.SqlError;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.node.lease.CommandRunner;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import io.howdah.worker.monitor.CommandMonitor;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Runs one stream's commands in order on a thread of its own, and rolls back when the stream ends. */
final class LeaseStream implements StreamObserver<Command> {
    private static final Duration CANCEL_AGAIN_AFTER = Duration.ofMillis(100);

    private final CommandRunner runner;
    private final CommandMonitor monitor;
    private final ServerCallStreamObserver<Reply> replies;
    /** An empty element ends the stream. */
    private final BlockingQueue<Optional<Command>> commands = new LinkedBlockingQueue<>();

    private final MessagePieces.Sender<Reply> sender;
    private final MessagePieces.Joiner joiner = new MessagePieces.Joiner();
    private volatile boolean ended;

    private LeaseStream(CommandRunner runner, CommandMonitor monitor, ServerCallStreamObserver<Reply> replies) {
        this.runner = runner;
        this.monitor = monitor;
        this.replies = replies;
        this.sender = MessagePieces.Sender.ofReplies(replies, replies::isCancelled);
    }

    static LeaseStream start(CommandRunner runner, CommandMonitor monitor, ServerCallStreamObserver<Reply> replies) {
        LeaseStream stream = new LeaseStream(runner, monitor, replies);
        // With a handler, replying on a cancelled stream does nothing, where it would throw.
        replies.setOnCancelHandler(() -> {});
        // A virtual thread would hear from PostgreSQL through a poller, which makes a short command half as dear again.
        Thread.ofPlatform().daemon().name("lease").start(stream::serve);
        return stream;
    }

    private void serve() {
        try (runner) {
            while (serveNext()) {
                // No variable here holds the last command, which may be large, while the stream is idle.
            }
            replies.onCompleted();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            ended = true;
        }
    }

    private boolean serveNext() throws InterruptedException {
        Optional<Command> next = commands.take();
        next.ifPresent(command -> sender.send(monitor.run(runner, command)));
        return next.isPresent();
    }

    @Override
    public void onNext(Command part) {
        Command command = joiner.add(part);
        if (command != null) {
            commands.add(Optional.of(command));
        }
    }

    @Override
    public void onError(Throwable cause) {
        commands.add(Optional.empty());
        Thread.startVirtualThread(this::cancelUntilEnded);
    }

    /** A cancel that comes between two statements is lost, and the second may wait for a lock for ever. */
    private void cancelUntilEnded() {
        while (!ended) {
            try {
                runner.cancel();
            } catch (SqlError connectionGone) {
                return;
            }
            LockSupport.parkNanos(CANCEL_AGAIN_AFTER.toNanos());
        }
    }

    @Override
    public void onCompleted() {
        commands.add(Optional.empty());
    }
}
