package io.howdah.node;

import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.WorkerServiceGrpc;
import io.howdah.rpc.WorkerServiceGrpc.WorkerServiceBlockingStub;
import io.netty.channel.ChannelOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The gRPC channels to workers. Every call carries the cluster's secret. */
public final class Peers implements AutoCloseable {
    public static final Metadata.Key<String> SECRET =
            Metadata.Key.of("howdah-secret", Metadata.ASCII_STRING_MARSHALLER);

    private final Metadata headers = new Metadata();
    private final Map<String, ManagedChannel> channels = new ConcurrentHashMap<>();

    public Peers(String secret) {
        headers.put(SECRET, secret);
    }

    public Channel channel(String address) {
        ManagedChannel channel = channels.computeIfAbsent(address, this::connect);
        if (channel.getState(false) != ConnectivityState.TRANSIENT_FAILURE) {
            return channel;
        }
        // A failed channel refuses calls until its back-off has passed, even if the worker is back.
        if (channels.remove(address, channel)) {
            channel.shutdown();
        }
        return channels.computeIfAbsent(address, this::connect);
    }

    /** Makes one call, and turns its failure into an error that names the worker. */
    public <T> T call(String name, String address, Function<WorkerServiceBlockingStub, T> call) {
        try {
            return call.apply(WorkerServiceGrpc.newBlockingStub(channel(address)));
        } catch (StatusRuntimeException e) {
            throw unreachable(name, e);
        }
    }

    public static SqlError unreachable(String name, Throwable cause) {
        Status status = Status.fromThrowable(cause);
        return new SqlError(SqlState.CONNECTION_FAILURE, "worker \"" + name + "\" is not reachable")
                .withDetail(status.getCode() + ": " + status.getDescription())
                .on(name);
    }

    private ManagedChannel connect(String address) {
        return NettyChannelBuilder.forTarget("dns:///" + address, InsecureChannelCredentials.create())
                .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
                .directExecutor()
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .keepAliveTime(10, TimeUnit.SECONDS)
                .keepAliveTimeout(10, TimeUnit.SECONDS)
                // A call does not count until its connection is made, which a worker that hangs never lets it be.
                .keepAliveWithoutCalls(true)
                .withOption(ChannelOption.CONNECT_TIMEOUT_MILLIS, 5000)
                .disableRetry()
                .build();
    }

    @Override
    public void close() {
        channels.values().forEach(ManagedChannel::shutdownNow);
    }
}
