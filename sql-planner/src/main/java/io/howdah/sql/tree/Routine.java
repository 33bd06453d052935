package io.howdah.sql.tree;

import org.jspecify.annotations.Nullable;

/**
 * What is true of every function of one name.
 *
 * @param sql the name as a call spells it; only a built-in one has no schema
 * @param stepped whether it needs more than the catalog has, so that a call there is left to the coordinator
 * @param keyed null unless it is to run on the worker of the one key that it uses
 */
public record Routine(
        String sql,
        Kind kind,
        Place reach,
        boolean stepped,
        @Nullable OneKey keyed) {
    public Routine(String sql, Kind kind, Place reach, boolean stepped) {
        this(sql, kind, reach, stepped, null);
    }

    public Routine(String sql, Kind kind, Place reach) {
        this(sql, kind, reach, false);
    }

    public enum Kind {
        SCALAR,
        SET_RETURNING,
        AGGREGATE
    }

    /** Where it may run, and whether it matters how often. */
    public enum Place {
        /** Any server gives the same value for the same arguments and settings. */
        PURE,
        /** Any server may run it, but each call may differ, as with random(). */
        VOLATILE,
        /** It was declared to touch only rows with the key of the row that it is called for. */
        SHARD_LOCAL,
        /** It was proved to read only rows with the key that it is given, and keeps its value for a statement. */
        KEYED,
        /** It reads the session or the transaction, as now() does, and so only the catalog knows its value. */
        SESSION,
        /** It may read tables, and keeps its value for a statement. */
        CATALOG,
        /** It draws from or sets a sequence. */
        SEQUENCE,
        /** It may do anything. */
        CATALOG_VOLATILE;

        public boolean needsCatalog() {
            return this != PURE && this != VOLATILE && this != SHARD_LOCAL && this != KEYED;
        }

        public boolean isVolatile() {
            return this == VOLATILE || this == SHARD_LOCAL || this == SEQUENCE || this == CATALOG_VOLATILE;
        }
    }

    public static Routine scalar(String sql) {
        return new Routine(sql, Kind.SCALAR, Place.PURE);
    }

    public static Routine aggregate(String sql) {
        return new Routine(sql, Kind.AGGREGATE, Place.PURE);
    }
}
