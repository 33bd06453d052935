package io.howdah.coordinator.transaction.link;

import io.howdah.model.SqlError;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Stops one request, from any thread. The request fails with the first reason given. */
public final class Cancellation {
    private final AtomicReference<@Nullable SqlError> reason = new AtomicReference<>();
    private volatile Runnable interrupt = () -> {};

    /** Returns at once; the request ends soon after. */
    public void cancel(SqlError why) {
        if (reason.compareAndSet(null, why)) {
            interrupt.run();
        }
    }

    public boolean isCancelled() {
        return reason.get() != null;
    }

    /** Throws the reason, if there is one. */
    public void check() {
        SqlError why = reason.get();
        if (why != null) {
            throw why;
        }
    }

    void onCancel(Runnable action) {
        interrupt = action;
    }
}
