package io.howdah.model;

/**
 * An advisory lock on the catalog that keeps the workers and the shard maps as they are. DDL holds it shared. A move,
 * and a change of workers, hold it exclusively.
 */
public final class LayoutLock {
    /** In the class of {@link GroupLock}. No group has the id 0. */
    public static final String SHARED = new GroupLock(0, false).sql();

    public static final String EXCLUSIVE = new GroupLock(0, true).sql();

    /** Like {@link #SHARED}, for DDL that no transaction can hold. It lasts until {@link #RELEASE}. */
    public static final String SHARED_UNTIL_RELEASED =
            "SELECT pg_catalog.pg_advisory_lock_shared(" + GroupLock.CLASS + ", 0)";

    public static final String RELEASE = "SELECT pg_catalog.pg_advisory_unlock_shared(" + GroupLock.CLASS + ", 0)";

    private LayoutLock() {}
}
