package io.howdah.node.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ConnectivityState;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.MetadataUtils;
import io.howdah.model.Protocol;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.loop.Loops;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.Piece;
import io.howdah.rpc.Reply;
import io.howdah.rpc.WorkerServiceGrpc;
import io.howdah.rpc.WorkerServiceGrpc.WorkerServiceBlockingStub;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoEventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundles;

/** The gRPC channels to workers. Every call carries the cluster's secret and the {@link Protocol}'s version. */
public final class Peers implements AutoCloseable {
    /** The HTTP header in which a worker that asks to join shows the secret. */
    public static final String JOIN_SECRET = "howdah-secret";

    /** A worker of the first protocol checks no version. It looks for the secret under another name, and so refuses. */
    public static final Metadata.Key<String> SECRET =
            Metadata.Key.of("howdah-call-secret", Metadata.ASCII_STRING_MARSHALLER);

    /** The caller's version in a call, and the worker's in a refusal. */
    public static final Metadata.Key<String> PROTOCOL =
            Metadata.Key.of("howdah-protocol", Metadata.ASCII_STRING_MARSHALLER);

    /** The {@link Identity} of the member that a call is meant for. Any other refuses it. */
    public static final Metadata.Key<String> MEMBER =
            Metadata.Key.of("howdah-member", Metadata.ASCII_STRING_MARSHALLER);

    /** With a fixed window, gRPC sends no pings to measure the network. */
    public static final int WINDOW_BYTES = 8 << 20;

    private final Metadata headers = new Metadata();
    private final byte[] secret;
    private final ChannelCredentials credentials;
    private final Map<Route, ManagedChannel> channels = new ConcurrentHashMap<>();

    private record Route(String address, IoEventLoop loop) {}

    public Peers(String secret, Tls tls, SslBundles bundles) {
        this.secret = secret.getBytes(UTF_8);
        headers.put(SECRET, secret);
        headers.put(PROTOCOL, Integer.toString(Protocol.VERSION));
        credentials = tls.bundleIn(bundles)
                .map(bundle -> TlsChannelCredentials.newBuilder()
                        .trustManager(bundle.getManagers().getTrustManagers())
                        .build())
                .orElseGet(InsecureChannelCredentials::create);
    }

    /** Takes a time that depends only on the length of what was shown. */
    public boolean isSecret(@Nullable String shown) {
        return shown != null && MessageDigest.isEqual(shown.getBytes(UTF_8), secret);
    }

    public Channel channel(String address) {
        return channel(new Route(address, Loops.nearest()));
    }

    /** One whose calls are all made and answered on this loop. */
    public Channel channel(String address, IoEventLoop loop) {
        return channel(new Route(address, loop));
    }

    private Channel channel(Route route) {
        ManagedChannel channel = channels.computeIfAbsent(route, this::connect);
        if (channel.getState(false) != ConnectivityState.TRANSIENT_FAILURE) {
            return channel;
        }
        // A failed channel refuses calls until its back-off has passed, even if the worker is back.
        if (channels.remove(route, channel)) {
            channel.shutdown();
        }
        return channels.computeIfAbsent(route, this::connect);
    }

    /** Makes one call, and turns its failure into an error that names the worker. */
    public <T> T call(String name, String address, Function<WorkerServiceBlockingStub, T> call) {
        try {
            return call.apply(WorkerServiceGrpc.newBlockingStub(channel(address)));
        } catch (StatusRuntimeException e) {
            throw unreachable(name, e);
        }
    }

    public Reply deliver(String name, String address, Delivery rows) {
        if (!MessagePieces.isLarge(rows)) {
            return call(name, address, worker -> worker.deliver(rows));
        }
        BlockingClientCall<Piece, Reply> call =
                WorkerServiceGrpc.newBlockingV2Stub(channel(address)).deliverPieces();
        MessagePieces.cut(rows, piece -> during(name, () -> call.write(piece)));
        try {
            return during(name, call::read);
        } finally {
            // Nothing else would read the call's end.
            call.cancel("answered", null);
        }
    }

    private static <T> T during(String name, Callable<T> stepOfCall) {
        try {
            return stepOfCall.call();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw unreachable(name, e);
        }
    }

    public static SqlError unreachable(String name, Throwable cause) {
        Status status = Status.fromThrowable(cause);
        String spoken = protocolOfRefusal(status, Status.trailersFromThrowable(cause));
        if (spoken != null && !spoken.equals(Integer.toString(Protocol.VERSION))) {
            return new SqlError(
                            SqlState.CONNECTION_FAILURE,
                            "worker \"%s\" speaks protocol %s, and its caller speaks protocol %d"
                                    .formatted(name, spoken, Protocol.VERSION))
                    .withHint(Protocol.ADVICE)
                    .on(name);
        }
        if (status.getCode() == Status.Code.FAILED_PRECONDITION) {
            return new SqlError(
                            SqlState.CONNECTION_FAILURE,
                            "worker \"" + name + "\" does not have the database that it joined with")
                    .withHint("Give it back its data, or restore a backup. If it held no shards, remove it.")
                    .on(name);
        }
        Throwable reason = status.getCause();
        return new SqlError(SqlState.CONNECTION_FAILURE, "worker \"" + name + "\" is not reachable")
                .withDetail(status.getCode() + ": " + (reason == null ? status.getDescription() : reason.getMessage()))
                .on(name);
    }

    /** The version of the worker that refused a call, or null if the call failed in another way. */
    private static @Nullable String protocolOfRefusal(Status status, @Nullable Metadata trailers) {
        String named = trailers == null ? null : trailers.get(PROTOCOL);
        return named == null && status.getCode() == Status.Code.UNAUTHENTICATED
                ? Integer.toString(Protocol.FIRST)
                : named;
    }

    private ManagedChannel connect(Route route) {
        return NettyChannelBuilder.forTarget("dns:///" + route.address, credentials)
                .eventLoopGroup(route.loop)
                .channelType(NioSocketChannel.class)
                .flowControlWindow(WINDOW_BYTES)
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
