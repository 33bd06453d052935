package io.howdah.worker;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.howdah.model.Protocol;
import io.howdah.node.Identity;
import io.howdah.node.Node;
import io.howdah.node.exchange.Peers;
import java.util.Objects;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.stereotype.Component;

/**
 * Refuses every gRPC call that is of another protocol, lacks the cluster's secret, or is meant for a member whose
 * database this worker lacks.
 */
@Component
@GlobalServerInterceptor
final class CallCheck implements ServerInterceptor {
    private static final String VERSION = Integer.toString(Protocol.VERSION);

    private final Peers peers;
    private final Identity identity;

    CallCheck(Peers peers, Node node) {
        identity = node.identity();
        this.peers = peers;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        String spoken = Objects.requireNonNullElse(headers.get(Peers.PROTOCOL), Integer.toString(Protocol.FIRST));
        if (!spoken.equals(VERSION)) {
            // A caller of the first protocol shows its client only this text.
            String reason = "this worker speaks protocol %s, and its caller speaks protocol %s. %s"
                    .formatted(VERSION, spoken, Protocol.ADVICE);
            return refuse(call, Status.UNIMPLEMENTED.withDescription(reason));
        }
        if (!peers.isSecret(headers.get(Peers.SECRET))) {
            return refuse(call, Status.UNAUTHENTICATED.withDescription("the cluster's secret is missing or wrong"));
        }
        String member = headers.get(Peers.MEMBER);
        if (member != null && !identity.is(member)) {
            return refuse(call, Status.FAILED_PRECONDITION.withDescription("the call is meant for another database"));
        }
        return next.startCall(call, headers);
    }

    private static <Q, R> ServerCall.Listener<Q> refuse(ServerCall<Q, R> call, Status status) {
        Metadata trailers = new Metadata();
        trailers.put(Peers.PROTOCOL, VERSION);
        call.close(status, trailers);
        return new ServerCall.Listener<>() {};
    }
}
