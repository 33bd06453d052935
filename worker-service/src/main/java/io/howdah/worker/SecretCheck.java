package io.howdah.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.howdah.node.Peers;
import java.security.MessageDigest;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.stereotype.Component;

/** Refuses every gRPC call that lacks the cluster's secret. */
@Component
@GlobalServerInterceptor
final class SecretCheck implements ServerInterceptor {
    private final byte[] secret;

    SecretCheck(WorkerProperties properties) {
        secret = properties.secret().getBytes(UTF_8);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        String given = headers.get(Peers.SECRET);
        if (given != null && MessageDigest.isEqual(given.getBytes(UTF_8), secret)) {
            return next.startCall(call, headers);
        }
        call.close(Status.UNAUTHENTICATED.withDescription("the cluster's secret is missing or wrong"), new Metadata());
        return new ServerCall.Listener<>() {};
    }
}
