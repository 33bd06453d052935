package io.howdah.coordinator.transaction.link;

import io.howdah.model.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * What a statement is about to do on a server, beyond taking a snapshot. It says so once, with {@link Links#declare}.
 *
 * @param usesRows whether it reads or writes users' rows, which a SERIALIZABLE transaction may do on one server only
 * @param changes what it changes or locks, which gives the server a say in the commit; null for nothing
 */
public record ServerEffects(boolean usesRows, @Nullable Footprint changes, Code code) {
    public static final ServerEffects READS = new ServerEffects(true, null, Code.NONE);
    public static final ServerEffects WRITES = new ServerEffects(false, Footprint.EVERYTHING, Code.NONE);
    public static final ServerEffects RUNS_CODE = new ServerEffects(false, null, Code.ANY);

    /** Which of the users' code may run. */
    public enum Code {
        NONE,
        /** Policies and checks, which may ask the transaction's time. */
        ASKS_TIME,
        /** It may also change settings, and leave state on the connection. */
        ANY
    }

    public ServerEffects running(Code other) {
        return new ServerEffects(usesRows, changes, other);
    }
}
