package io.howdah.coordinator.frontend.wire;

import io.howdah.coordinator.session.ClientProcess;
import io.howdah.coordinator.session.ClientProcesses;
import io.howdah.model.SqlError;
import io.howdah.pg.BackendMessage;
import io.howdah.pg.FrontendMessage;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The keys with which clients cancel their statements, from another connection to any coordinator. */
@Component
final class CancelKeys {
    private static final Logger LOG = LoggerFactory.getLogger(CancelKeys.class);

    private final SecureRandom random = new SecureRandom();
    private final ClientProcesses processes;

    CancelKeys(ClientProcesses processes) {
        this.processes = processes;
    }

    /** Also lets other sessions see the connection, and end it. */
    BackendMessage.KeyData issue(int minorVersion, ClientProcess process, Inbox inbox) {
        byte[] secret = new byte[minorVersion < 2 ? 4 : 32];
        random.nextBytes(secret);
        process.connected(secret, inbox.describe());
        process.whenTerminated(() -> inbox.end(ClientProcess.termination()));
        return new BackendMessage.KeyData(process.pid(), ByteBuffer.wrap(secret));
    }

    /** The client has not logged in, and so is told nothing. */
    void cancel(FrontendMessage.CancelRequest request) {
        byte[] secret = new byte[request.secret().remaining()];
        request.secret().duplicate().get(secret);
        try {
            processes.cancelAnywhere(request.process(), secret);
        } catch (SqlError e) {
            LOG.warn("A cancel request was lost: {}", e.getMessage());
        }
    }
}
