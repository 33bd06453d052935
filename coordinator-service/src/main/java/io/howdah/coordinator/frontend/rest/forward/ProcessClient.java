package io.howdah.coordinator.frontend.rest.forward;

import com.google.common.io.BaseEncoding;
import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.cluster.monitor.SessionDirectory.Signal;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.RemoteProcesses;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.springframework.stereotype.Component;

/** Reaches the other coordinators' sessions with the caller's token, so that each checks the caller's rights itself. */
@Component
final class ProcessClient implements RemoteProcesses {
    private final Coordinators coordinators;
    private final CoordinatorClient client;
    private final OtherCoordinators others;
    private final Vouching vouching;

    ProcessClient(Coordinators coordinators, CoordinatorClient client, OtherCoordinators others, Vouching vouching) {
        this.coordinators = coordinators;
        this.client = client;
        this.others = others;
        this.vouching = vouching;
    }

    @Override
    public List<SessionStatus> list(Caller caller) {
        return others.items(address -> request("GET", address, "", caller), SessionStatus.class);
    }

    @Override
    public void signal(int pid, Signal signal, Caller caller) {
        post(pid, "/signals/" + signal, caller, Map.of());
    }

    /** The key is the proof, so the lesser token serves. */
    @Override
    public void cancel(int pid, byte[] key) {
        post(
                pid,
                "/cancel-requests",
                Caller.QUERY,
                Map.of(ProcessController.KEY, BaseEncoding.base16().encode(key)));
    }

    private void post(int pid, String path, Caller caller, Map<String, String> headers) {
        Optional<String> holder = coordinators.holderOfProcess(pid);
        if (holder.isEmpty()) {
            return;
        }
        HttpUriRequestBase request = request("POST", holder.get(), "/" + pid + path, caller);
        headers.forEach(request::addHeader);
        request.setConfig(OtherCoordinators.BRIEF);
        try {
            client.send(request, new BasicHttpClientResponseHandler());
        } catch (IOException e) {
            throw new SqlError(SqlState.CONNECTION_FAILURE, "could not reach the coordinator of process " + pid)
                    .withHint("Try again.");
        }
    }

    private HttpUriRequestBase request(String method, String address, String path, Caller caller) {
        return vouching.request(method, address, ProcessController.PATH + path, caller);
    }
}
