package io.howdah.coordinator.transaction.link;

import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.node.exchange.Peers;
import io.howdah.rpc.Command;
import io.howdah.rpc.Reply;
import io.howdah.rpc.WorkerServiceGrpc;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Keeps gRPC streams open between transactions, since a message on one costs less than a new call. */
@Component
public final class WorkerLinks {
    private final Cluster cluster;
    private final Map<Worker, Deque<WorkerLink>> idle = new ConcurrentHashMap<>();

    WorkerLinks(Cluster cluster) {
        this.cluster = cluster;
    }

    WorkerLink open(Worker worker) {
        Deque<WorkerLink> links = idle.computeIfAbsent(worker, w -> new ConcurrentLinkedDeque<>());
        for (WorkerLink link = links.poll(); link != null; link = links.poll()) {
            if (link.broken == null) {
                return link;
            }
        }
        return new WorkerLink(worker, links);
    }

    final class WorkerLink implements Link {
        private final Worker worker;
        private final Deque<WorkerLink> home;
        private final Queue<CompletableFuture<Reply>> awaited = new ConcurrentLinkedQueue<>();
        private final StreamObserver<Command> commands;
        private MessagePieces.@Nullable Sender<Command> sender;
        private volatile @Nullable Reply broken;

        private WorkerLink(Worker worker, Deque<WorkerLink> home) {
            this.worker = worker;
            this.home = home;
            commands =
                    WorkerServiceGrpc.newStub(cluster.onAny(worker).channel()).lease(new Replies());
        }

        @Override
        public Reply call(Command command) {
            try {
                cluster.requireOwn(worker);
            } catch (SqlError e) {
                return Steps.failed(e);
            }
            return send(command).join();
        }

        /** Sends the command that releases the lease. Once that is answered, the stream serves others. */
        CompletableFuture<Reply> finish(Command last) {
            return send(last).thenApply(reply -> {
                if (reply.hasFailure()) {
                    // Ending the stream releases whatever the command did not.
                    Thread.startVirtualThread(this::end);
                } else {
                    free();
                }
                return reply;
            });
        }

        /** Lets the stream, which holds no lease, serve others. */
        void free() {
            home.push(this);
        }

        private synchronized void end() {
            commands.onCompleted();
        }

        private CompletableFuture<Reply> send(Command command) {
            CompletableFuture<Reply> reply = new CompletableFuture<>();
            synchronized (this) {
                awaited.add(reply);
                if (broken == null) {
                    Objects.requireNonNull(sender).send(command);
                }
            }
            failAwaited();
            return reply;
        }

        private void failAwaited() {
            Reply failure = broken;
            if (failure != null) {
                for (CompletableFuture<Reply> next = awaited.poll(); next != null; next = awaited.poll()) {
                    next.complete(failure);
                }
            }
        }

        @Override
        public boolean isBroken() {
            return broken != null;
        }

        @Override
        public void cancel(String transactionId) {
            cluster.on(worker).cancel(transactionId);
        }

        private final class Replies implements ClientResponseObserver<Command, Reply> {
            private final MessagePieces.Joiner joiner = new MessagePieces.Joiner();

            @Override
            public void beforeStart(ClientCallStreamObserver<Command> stream) {
                sender = MessagePieces.Sender.ofCommands(stream, WorkerLink.this::isBroken);
            }

            @Override
            public void onNext(Reply part) {
                Reply reply = joiner.add(part);
                if (reply != null) {
                    awaited.remove().complete(reply);
                }
            }

            @Override
            public void onError(Throwable cause) {
                broken = Steps.failed(Peers.unreachable(worker.name(), cause));
                failAwaited();
            }

            @Override
            public void onCompleted() {
                onError(Status.UNAVAILABLE.withDescription("the stream ended").asRuntimeException());
            }
        }
    }
}
