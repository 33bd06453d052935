package io.howdah.e2e.transaction;

import static io.howdah.e2e.transaction.WorkerChannel.PROTOCOL;
import static io.howdah.e2e.transaction.WorkerChannel.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.howdah.e2e.harness.TestCluster;
import io.howdah.model.Protocol;
import io.howdah.model.Steps;
import io.howdah.rpc.Delivery;
import io.howdah.rpc.WorkerServiceGrpc.WorkerServiceBlockingStub;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class WorkerSecretIT {
    private static final String CURRENT = Integer.toString(Protocol.VERSION);

    private static void select(WorkerServiceBlockingStub worker) {
        assertThat(Steps.rows(worker.administer(Steps.sql("SELECT 1", List.of()))))
                .hasSize(1);
    }

    /** The one call that workers make to each other. */
    private static void deliver(WorkerServiceBlockingStub worker) {
        assertThat(worker.deliver(Delivery.getDefaultInstance()).getFailure().getMessage())
                .contains("a transaction that has ended");
    }

    @Test
    void aCallNeedsTheClustersSecret() throws Exception {
        assertThat(call(WorkerSecretIT::select, Map.of(PROTOCOL, CURRENT, SECRET, secret()))
                        .getCode())
                .isEqualTo(Status.Code.OK);
        assertThat(call(WorkerSecretIT::select, Map.of(PROTOCOL, CURRENT, SECRET, "wrong"))
                        .getCode())
                .isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(call(WorkerSecretIT::select, Map.of(PROTOCOL, CURRENT)).getCode())
                .isEqualTo(Status.Code.UNAUTHENTICATED);
    }

    @Test
    void aCallNeedsTheWorkersProtocol() throws Exception {
        String next = Integer.toString(Protocol.VERSION + 1);
        for (Consumer<WorkerServiceBlockingStub> call :
                List.<Consumer<WorkerServiceBlockingStub>>of(WorkerSecretIT::select, WorkerSecretIT::deliver)) {
            assertThat(call(call, Map.of(PROTOCOL, CURRENT, SECRET, secret())).getCode())
                    .isEqualTo(Status.Code.OK);
            assertThat(call(call, Map.of(PROTOCOL, next, SECRET, secret())).getDescription())
                    .contains("its caller speaks protocol " + next, Protocol.ADVICE);
            assertThat(call(call, Map.of("howdah-secret", secret())).getDescription())
                    .contains("its caller speaks protocol 1", Protocol.ADVICE);
        }
    }

    private static String secret() throws Exception {
        return TestCluster.shared().spec().secrets().grpcSecret();
    }

    private static Status call(Consumer<WorkerServiceBlockingStub> call, Map<String, String> shown) throws Exception {
        try (WorkerChannel channel = new WorkerChannel(TestCluster.shared(), "worker-1", shown)) {
            call.accept(channel.stub());
            return Status.OK;
        } catch (StatusRuntimeException e) {
            return e.getStatus();
        }
    }
}
