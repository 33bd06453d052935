package io.howdah.e2e.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Steps;
import io.howdah.rpc.WorkerServiceGrpc;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkerSecretIT {
    @Test
    void aCallNeedsTheClustersSecret() throws Exception {
        var spec = TestCluster.shared().spec();
        ManagedChannel channel = Grpc.newChannelBuilder(
                        spec.workers().getFirst().address(), InsecureChannelCredentials.create())
                .build();
        try {
            assertThat(call(channel, spec.secrets().grpcSecret())).isEqualTo(Status.Code.OK);
            assertThat(call(channel, "wrong")).isEqualTo(Status.Code.UNAUTHENTICATED);
            assertThat(call(channel)).isEqualTo(Status.Code.UNAUTHENTICATED);
        } finally {
            channel.shutdownNow();
        }
    }

    private static Status.Code call(ManagedChannel channel, String... secrets) {
        Metadata headers = new Metadata();
        for (String secret : secrets) {
            headers.put(Metadata.Key.of("howdah-secret", Metadata.ASCII_STRING_MARSHALLER), secret);
        }
        try {
            var worker = WorkerServiceGrpc.newBlockingStub(channel)
                    .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
            assertThat(Steps.rows(worker.administer(Steps.sql("SELECT 1", List.of()))))
                    .hasSize(1);
            return Status.Code.OK;
        } catch (StatusRuntimeException e) {
            return e.getStatus().getCode();
        }
    }
}
