package io.howdah.coordinator.cluster.monitor;

import io.howdah.model.SqlError;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The clients' sessions on all coordinators, with the rights of the session that asks. */
public interface SessionDirectory {
    enum Signal {
        CANCEL,
        TERMINATE
    }

    List<SessionStatus> list();

    /** Returns at once. Nothing happens to a session that is gone, or that the caller has no rights over. */
    CompletableFuture<?> signal(int pid, Signal signal);

    /** Waits for what {@link #signal} gave, and throws its error. */
    static void awaitDelivery(CompletableFuture<?> delivery) {
        try {
            delivery.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof SqlError error ? error : e;
        }
    }
}
