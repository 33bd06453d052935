package io.howdah.coordinator.transaction;

import java.util.function.Supplier;

/**
 * With {@code row_security = off}, PostgreSQL refuses whatever names a table with policies, and a seal is a policy. So the
 * setting is on while statements are analysed and while DDL runs, and as the user set it where rows are read.
 */
public final class RowSecuritySetting {
    private static final String ON = "SET LOCAL row_security = on";
    private static final String OFF = "SET LOCAL row_security = off";

    private final Transaction transaction;
    private final boolean off;

    public RowSecuritySetting(Transaction transaction) {
        this.transaction = transaction;
        this.off = !transaction.links().session().hasRowSecurity();
    }

    public <T> T on(Supplier<T> work) {
        return between(ON, work, OFF);
    }

    /** For a part of the work that is {@link #on}. */
    public <T> T asSet(Supplier<T> work) {
        return between(OFF, work, ON);
    }

    /** After an error, a rollback sets it back. */
    private <T> T between(String before, Supplier<T> work, String after) {
        if (!off) {
            return work.get();
        }
        transaction.settings().set(before);
        T result = work.get();
        transaction.settings().set(after);
        return result;
    }
}
