package io.howdah.worker;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.model.SqlError;
import io.howdah.node.Node;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.node.exchange.Outbox;
import io.howdah.node.lease.CommandRunner;
import io.howdah.node.loop.Loops;
import io.howdah.rpc.Command;
import io.howdah.rpc.Frame;
import io.howdah.rpc.Frames;
import io.howdah.rpc.Reply;
import io.howdah.worker.monitor.CommandMonitor;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Serves one stream's links. Each runs its commands in order on a thread of its own, and rolls back when it ends. */
final class LinkStream implements StreamObserver<Frames> {
    private static final Duration CANCEL_AGAIN_AFTER = Duration.ofMillis(100);

    private final Node node;
    private final CommandMonitor monitor;
    private final ServerCallStreamObserver<Frames> replies;
    private final Outbox outbox;
    private final Map<Integer, Link> links = new HashMap<>();

    LinkStream(Node node, CommandMonitor monitor, ServerCallStreamObserver<Frames> replies) {
        this.node = node;
        this.monitor = monitor;
        this.replies = replies;
        this.outbox = new Outbox(replies, Loops.nearest());
        // With a handler, replying on a cancelled stream does nothing, where it would throw.
        replies.setOnCancelHandler(() -> {});
    }

    @Override
    public void onNext(Frames frames) {
        Loops.carryAfter(() -> frames.getFramesList().forEach(this::take));
    }

    private void take(Frame frame) {
        Link link = links.computeIfAbsent(frame.getLink(), Link::new);
        if (frame.hasEnd()) {
            links.remove(link.id);
            link.end();
            return;
        }
        Command command = frame.hasPiece() ? link.joiner.add(frame.getPiece(), Command.parser()) : frame.getCommand();
        if (command != null) {
            link.commands.add(Optional.of(command));
        }
    }

    @Override
    public void onError(Throwable cause) {
        outbox.close();
        links.values().forEach(Link::end);
        links.clear();
    }

    @Override
    public void onCompleted() {
        onError(new IllegalStateException("the stream has ended"));
        replies.onCompleted();
    }

    private final class Link {
        final int id;
        final CommandRunner runner = node.newRunner();
        final MessagePieces.Joiner joiner = new MessagePieces.Joiner();

        /** An empty element ends the link. */
        final BlockingQueue<Optional<Command>> commands = new LinkedBlockingQueue<>();

        volatile boolean ended;

        Link(int id) {
            this.id = id;
            Loops.start(this::serve);
        }

        private void serve() {
            try (runner) {
                while (serveNext()) {
                    // No variable here holds the last command, which may be large, while the link is idle.
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                ended = true;
            }
        }

        private boolean serveNext() throws InterruptedException {
            Optional<Command> next = commands.take();
            if (next.isPresent()) {
                Reply reply = monitor.run(runner, next.get());
                outbox.send(Frame.newBuilder().setLink(id).setReply(reply).build(), reply);
            }
            return next.isPresent();
        }

        void end() {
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
    }
}
