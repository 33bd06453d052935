package io.howdah.coordinator.transaction.link;

import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.model.Steps;
import io.howdah.node.exchange.Outbox;
import io.howdah.node.exchange.Peers;
import io.howdah.node.loop.Loops;
import io.howdah.rpc.Frames;
import io.howdah.rpc.Reply;
import io.howdah.rpc.WorkerServiceGrpc;
import io.netty.channel.IoEventLoop;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A gRPC stream to a worker, and the links that it carries. A link serves one transaction after another. */
final class WorkerStream {
    final Cluster cluster;
    final Worker worker;

    private final AtomicInteger ids = new AtomicInteger();
    private final Map<Integer, WorkerLink> links = new ConcurrentHashMap<>();
    private final Deque<WorkerLink> idle = new ConcurrentLinkedDeque<>();
    private @Nullable Outbox outbox;
    private volatile @Nullable Reply failure;
    private volatile boolean answered;

    WorkerStream(Cluster cluster, Worker worker, IoEventLoop loop) {
        this.cluster = cluster;
        this.worker = worker;
        WorkerServiceGrpc.newStub(cluster.onAny(worker).channel(loop)).lease(new Replies(loop));
    }

    WorkerLink open() {
        WorkerLink link = idle.poll();
        if (link == null) {
            link = new WorkerLink(this, ids.incrementAndGet());
            links.put(link.id, link);
        }
        return link;
    }

    void free(WorkerLink link) {
        idle.push(link);
    }

    void forget(WorkerLink link) {
        links.remove(link.id);
    }

    Outbox outbox() {
        return Objects.requireNonNull(outbox);
    }

    /** What every command gets once the stream has broken. */
    @Nullable
    Reply failure() {
        return failure;
    }

    boolean hasAnswered() {
        return answered;
    }

    boolean isBroken() {
        return failure != null;
    }

    private final class Replies implements ClientResponseObserver<Frames, Frames> {
        private final IoEventLoop loop;

        Replies(IoEventLoop loop) {
            this.loop = loop;
        }

        @Override
        public void beforeStart(ClientCallStreamObserver<Frames> stream) {
            outbox = new Outbox(stream, loop);
        }

        @Override
        public void onNext(Frames frames) {
            answered = true;
            Loops.carryAfter(() -> frames.getFramesList()
                    .forEach(frame ->
                            Objects.requireNonNull(links.get(frame.getLink())).take(frame)));
        }

        @Override
        public void onError(Throwable cause) {
            failure = Steps.failed(Peers.unreachable(worker.name(), cause));
            outbox().close();
            links.values().forEach(WorkerLink::failIfBroken);
        }

        @Override
        public void onCompleted() {
            onError(Status.UNAVAILABLE.withDescription("the stream ended").asRuntimeException());
        }
    }
}
