package io.howdah.coordinator.transaction.link;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the short-lived functions that a session's connection to the catalog has compiled. PostgreSQL keeps about 20 kB
 * for each until the connection ends, even after a rollback.
 */
final class CompiledCode {
    private static final int MOST_WHILE_HELD = 10_000;

    /** The connection that gets each so many-th is ended, so a pooled one has this many on average. */
    private static final int FOR_EACH_CONNECTION = 256;

    private static final AtomicLong ALL = new AtomicLong();

    private int held;
    private boolean worn;

    void add(int functions) {
        held += functions;
        worn |= ALL.addAndGet(functions) % FOR_EACH_CONNECTION < functions;
        if (held > MOST_WHILE_HELD) {
            throw new SqlError(
                            SqlState.PROGRAM_LIMIT_EXCEEDED,
                            "too many calls of functions that need the cluster were made on one connection to the catalog")
                    .withHint(
                            "Commit more often. A session with temporary tables or advisory locks must connect again.");
        }
    }

    /** Comes as the session gives the connection up. */
    boolean endsConnection() {
        boolean ends = worn;
        held = 0;
        worn = false;
        return ends;
    }
}
