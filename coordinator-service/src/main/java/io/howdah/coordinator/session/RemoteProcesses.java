package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.monitor.SessionDirectory.Signal;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import java.util.List;

/** The other coordinators' {@link ClientProcesses}. A front door provides the way there. */
public interface RemoteProcesses {
    List<SessionStatus> list(Caller caller);

    void signal(int pid, Signal signal, Caller caller);

    void cancel(int pid, byte[] key);
}
