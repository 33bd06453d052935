package io.howdah.node.exchange;

import com.google.protobuf.Message;
import io.grpc.stub.CallStreamObserver;
import io.howdah.node.loop.Loops;
import io.howdah.rpc.Frame;
import io.howdah.rpc.Frames;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What many links send on one stream. Short frames from one turn of its loop leave as one message. Bulk waits until the
 * stream has room, so it delays them by one piece at most.
 */
public final class Outbox {
    private final CallStreamObserver<Frames> stream;
    private final Executor loop;
    private final Queue<Frame> frames = new ConcurrentLinkedQueue<>();
    private final Queue<Bulk> bulk = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean due = new AtomicBoolean();
    private final Runnable flush = this::flush;
    private volatile boolean closed;

    private record Bulk(Frame frame, CompletableFuture<Boolean> sent) {}

    /** Make it before the call starts. */
    public Outbox(CallStreamObserver<Frames> stream, Executor loop) {
        this.stream = stream;
        this.loop = loop;
        stream.setOnReadyHandler(this::flushSoon);
    }

    /** @param content the frame's command or reply */
    public void send(Frame frame, Message content) {
        int bytes = content.getSerializedSize();
        if (bytes < Loops.BULK_BYTES) {
            frames.add(frame);
            flushSoon();
            return;
        }
        Loops.stepAside(bytes);
        if (MessagePieces.isLarge(content)) {
            MessagePieces.cut(
                    content, piece -> sendBulk(frame.toBuilder().setPiece(piece).build()));
        } else {
            sendBulk(frame);
        }
    }

    private void sendBulk(Frame frame) {
        Bulk waiting = new Bulk(frame, new CompletableFuture<>());
        bulk.add(waiting);
        flushSoon();
        waiting.sent.join();
    }

    /** Drops what is waiting, and whatever comes later. */
    public void close() {
        closed = true;
        flushSoon();
    }

    private void flushSoon() {
        if (due.compareAndSet(false, true)) {
            loop.execute(flush);
        }
    }

    private void flush() {
        due.set(false);
        if (!frames.isEmpty()) {
            Frames.Builder all = Frames.newBuilder();
            for (Frame next = frames.poll(); next != null; next = frames.poll()) {
                all.addFrames(next);
            }
            write(all);
        }
        while (!bulk.isEmpty() && (closed || stream.isReady())) {
            Bulk next = bulk.remove();
            write(Frames.newBuilder().addFrames(next.frame));
            next.sent.complete(true);
        }
    }

    private void write(Frames.Builder message) {
        if (!closed) {
            stream.onNext(message.build());
        }
    }
}
