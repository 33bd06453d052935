package io.howdah.worker;

import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.model.RowBatch;
import io.howdah.node.Node;
import io.howdah.node.exchange.MessagePieces;
import io.howdah.rpc.CancelRequest;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Enrolment;
import io.howdah.rpc.Finish;
import io.howdah.rpc.Frames;
import io.howdah.rpc.Nothing;
import io.howdah.rpc.Piece;
import io.howdah.rpc.PreparedList;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SchemaDump;
import io.howdah.rpc.Sql;
import io.howdah.rpc.Waits;
import io.howdah.rpc.WorkerServiceGrpc;
import io.howdah.worker.monitor.CommandMonitor;
import java.util.function.Supplier;
import org.springframework.stereotype.Service;

/** Serves this worker's node to coordinators and to other workers. */
@Service
final class WorkerEndpoint extends WorkerServiceGrpc.WorkerServiceImplBase {
    private final Node node;
    private final SchemaDumper dumper;
    private final CommandMonitor monitor;

    WorkerEndpoint(Node node, SchemaDumper dumper, CommandMonitor monitor) {
        this.node = node;
        this.dumper = dumper;
        this.monitor = monitor;
    }

    @Override
    public StreamObserver<Frames> lease(StreamObserver<Frames> replies) {
        return new LinkStream(node, monitor, (ServerCallStreamObserver<Frames>) replies);
    }

    @Override
    public void deliver(Delivery rows, StreamObserver<Reply> reply) {
        acknowledge(reply, () -> node.deliver(rows.getTransactionId(), rows.getInput(), RowBatch.of(rows.getRows())));
    }

    @Override
    public StreamObserver<Piece> deliverPieces(StreamObserver<Reply> reply) {
        MessagePieces.Joiner joiner = new MessagePieces.Joiner();
        return new StreamObserver<>() {
            @Override
            public void onNext(Piece piece) {
                Delivery rows = joiner.add(piece, Delivery.parser());
                if (rows != null) {
                    deliver(rows, reply);
                }
            }

            @Override
            public void onError(Throwable senderIsGone) {}

            @Override
            public void onCompleted() {}
        };
    }

    @Override
    public void cancel(CancelRequest request, StreamObserver<Reply> reply) {
        acknowledge(reply, () -> node.cancel(request.getTransactionId()));
    }

    @Override
    public void administer(Sql sql, StreamObserver<Reply> reply) {
        answer(reply, () -> Node.reply(() -> node.administer(sql)));
    }

    @Override
    public void listPrepared(Nothing request, StreamObserver<PreparedList> reply) {
        answer(reply, node.prepared()::list);
    }

    @Override
    public void finishPrepared(Finish finish, StreamObserver<Reply> reply) {
        acknowledge(reply, () -> node.prepared().finish(finish));
    }

    @Override
    public void listWaits(Nothing request, StreamObserver<Waits> reply) {
        answer(reply, node::waits);
    }

    @Override
    public void dumpSchema(Nothing request, StreamObserver<SchemaDump> reply) {
        answer(reply, dumper::dump);
    }

    @Override
    public void enrol(Enrolment enrolment, StreamObserver<Reply> reply) {
        acknowledge(reply, () -> node.identity().enrol(enrolment));
    }

    private static void acknowledge(StreamObserver<Reply> reply, Runnable work) {
        answer(
                reply,
                () -> Node.reply(() -> {
                    work.run();
                    return Reply.getDefaultInstance();
                }));
    }

    private static <T> void answer(StreamObserver<T> reply, Supplier<T> work) {
        Thread.startVirtualThread(() -> {
            try {
                reply.onNext(work.get());
                reply.onCompleted();
            } catch (RuntimeException e) {
                reply.onError(Status.UNAVAILABLE.withDescription(e.getMessage()).asRuntimeException());
            }
        });
    }
}
