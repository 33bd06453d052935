package io.howdah.worker.foreign;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.node.Node;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentServer;
import io.howdah.rpc.SegmentServiceGrpc;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Service;

/** Reads foreign segments for coordinators. */
@Service
final class SegmentEndpoint extends SegmentServiceGrpc.SegmentServiceImplBase {
    private final Node node;
    private final SegmentPool pool;
    private final Map<String, SegmentTransaction> holds = new ConcurrentHashMap<>();

    SegmentEndpoint(Node node, SegmentPool pool) {
        this.node = node;
        this.pool = pool;
    }

    @Override
    public StreamObserver<SegmentCommand> read(StreamObserver<Reply> replies) {
        return SegmentStream.start(node, pool, holds, (ServerCallStreamObserver<Reply>) replies);
    }

    @Override
    public void retire(SegmentServer server, StreamObserver<Reply> reply) {
        pool.retire(server.getName());
        reply.onNext(Reply.getDefaultInstance());
        reply.onCompleted();
    }
}
