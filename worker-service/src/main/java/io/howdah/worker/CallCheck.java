package io.howdah.worker;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.howdah.node.Identity;
import io.howdah.node.Node;
import io.howdah.node.Peers;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.stereotype.Component;

/** Refuses every gRPC call that lacks the cluster's secret, or is meant for a member whose database this worker lacks. */
@Component
@GlobalServerInterceptor
final class CallCheck implements ServerInterceptor {
    private final Peers peers;
    private final Identity identity;

    CallCheck(Peers peers, Node node) {
        identity = node.identity();
        this.peers = peers;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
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
        call.close(status, new Metadata());
        return new ServerCall.Listener<>() {};
    }
}
