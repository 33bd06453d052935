package io.howdah.coordinator.cluster.monitor;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The clients' sessions on all coordinators, with the rights of the session that asks. */
public interface SessionDirectory {
    enum Signal {
        CANCEL,
        TERMINATE
    }

    List<SessionStatus> list();

    /** Returns at once. Nothing happens to a session that is gone, or that the caller has no rights over. */
    CompletableFuture<?> signal(int pid, Signal signal);
}
