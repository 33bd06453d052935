package io.howdah.sql.statement;

/** The kinds of DDL and maintenance command, by what Howdah has to do for them. */
public enum DdlKind {
    /** DDL that is the same text on every server. */
    DEFINITION,
    CREATE_TABLE,
    ALTER_TABLE,
    DROP_TABLE,
    ALTER_SEQUENCE,
    CREATE_MATERIALIZED_VIEW,
    REFRESH,
    CREATE_INDEX_CONCURRENTLY,
    DROP_INDEX_CONCURRENTLY,
    TRUNCATE,
    LOCK,
    ANALYZE,
    /** VACUUM, REINDEX and CLUSTER. */
    REBUILD,
    /** DO and CALL. */
    CODE,
    SELECT_INTO,
    PLACING_CALL,
    /** What concerns roles, their members, all that they own, or their rights on the database. */
    ROLE,
    /** It is refused. */
    UNKNOWN;

    /** Whether users' triggers or functions may run on the catalog, other than through the planner. */
    public boolean mayRunUserCode() {
        return switch (this) {
            case ALTER_TABLE, REFRESH, TRUNCATE, CODE -> true;
            default -> false;
        };
    }

    /** Whether it may need tables to itself, and takes them before it does what a rollback would not undo. */
    public boolean locksTables() {
        return switch (this) {
            case DEFINITION, DROP_TABLE, CREATE_TABLE, ALTER_TABLE, TRUNCATE -> true;
            default -> false;
        };
    }

    /** Whether it writes the catalog, whichever tables it names. */
    public boolean writesCatalog() {
        return switch (this) {
            case ALTER_SEQUENCE, CREATE_MATERIALIZED_VIEW, REFRESH, SELECT_INTO, PLACING_CALL, ROLE -> true;
            default -> locksTables();
        };
    }
}
