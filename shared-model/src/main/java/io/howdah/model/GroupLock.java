package io.howdah.model;

/**
 * Keeps writers from the rows of shards that are being moved, since a moved row looks deleted to a writer with an older
 * snapshot. Each lock lasts until its transaction ends, and is taken before the statement's snapshots.
 *
 * <p>On the catalog, an UPDATE, DELETE or row lock that spans workers takes it shared. On a worker, every write does.
 */
public record GroupLock(int group, boolean exclusive) {
    /** "HOWD", to stay clear of users' advisory locks. */
    static final int CLASS = 0x484f5744;

    public String sql() {
        return "SELECT " + call();
    }

    public String call() {
        return "pg_catalog.pg_advisory_xact_lock" + (exclusive ? "(" : "_shared(") + CLASS + ", " + group + ")";
    }
}
