package io.howdah.worker.foreign;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.howdah.model.PasswordCipher;
import io.howdah.node.Node;
import io.howdah.rpc.Reply;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentServiceGrpc;
import org.springframework.stereotype.Service;

/** Reads foreign segments for coordinators. */
@Service
final class SegmentEndpoint extends SegmentServiceGrpc.SegmentServiceImplBase {
    private final Node node;
    private final PasswordCipher passwords;

    SegmentEndpoint(Node node, PasswordCipher passwords) {
        this.node = node;
        this.passwords = passwords;
    }

    @Override
    public StreamObserver<SegmentCommand> read(StreamObserver<Reply> replies) {
        return SegmentStream.start(node, passwords, (ServerCallStreamObserver<Reply>) replies);
    }
}
