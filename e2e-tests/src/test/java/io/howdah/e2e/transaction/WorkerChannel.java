package io.howdah.e2e.transaction;

import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Protocol;
import io.howdah.model.Steps;
import io.howdah.rpc.Command;
import io.howdah.rpc.Frame;
import io.howdah.rpc.Frames;
import io.howdah.rpc.Reply;
import io.howdah.rpc.WorkerServiceGrpc;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Calls a worker as a coordinator would. */
final class WorkerChannel implements AutoCloseable {
    static final String SECRET = "howdah-call-secret";
    static final String PROTOCOL = "howdah-protocol";

    private final ManagedChannel channel;

    WorkerChannel(TestCluster cluster, String worker) {
        this(
                cluster,
                worker,
                Map.of(
                        SECRET, cluster.spec().secrets().grpcSecret(),
                        PROTOCOL, Integer.toString(Protocol.VERSION)));
    }

    WorkerChannel(TestCluster cluster, String worker, Map<String, String> shown) {
        Metadata headers = new Metadata();
        shown.forEach((name, value) -> headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
        String address =
                cluster.spec().workers().get(cluster.workers().indexOf(worker)).address();
        channel = Grpc.newChannelBuilder(address, InsecureChannelCredentials.create())
                .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
                .build();
    }

    WorkerServiceGrpc.WorkerServiceBlockingStub stub() {
        return WorkerServiceGrpc.newBlockingStub(channel);
    }

    /** Sends the command on a stream of its own, which stays open as long as the channel. */
    Reply lease(Command command) {
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        WorkerServiceGrpc.newStub(channel)
                .lease(new StreamObserver<>() {
                    @Override
                    public void onNext(Frames value) {
                        reply.complete(value.getFrames(0).getReply());
                    }

                    @Override
                    public void onError(Throwable error) {
                        reply.completeExceptionally(error);
                    }

                    @Override
                    public void onCompleted() {}
                })
                .onNext(Frames.newBuilder()
                        .addFrames(Frame.newBuilder().setLink(1).setCommand(command))
                        .build());
        return Steps.checked(reply.join());
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
