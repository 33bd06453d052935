package io.howdah.coordinator.schema;

import io.howdah.sql.Tokens;

/** The kinds of statement that are not queries, by what Howdah has to do for them. What is not listed is refused. */
enum Command {
    /** DDL that is the same text on every server. */
    DEFINITION,
    CREATE_TABLE,
    ALTER_TABLE,
    ALTER_SEQUENCE,
    CREATE_MATERIALIZED_VIEW,
    REFRESH,
    CREATE_INDEX_CONCURRENTLY,
    DROP_INDEX_CONCURRENTLY,
    TRUNCATE,
    LOCK,
    ANALYZE,
    VACUUM,
    /** REINDEX and CLUSTER. */
    REBUILD,
    /** DO and CALL. */
    CODE,
    SELECT_INTO,
    PLACING_CALL,
    UNKNOWN;

    private static final String[] MODIFIERS =
            "or replace global local temp temporary unlogged unique recursive constraint default".split(" ");
    /** The first word of each kind of object that belongs to a schema, or that every server can have alike. */
    private static final String[] OBJECTS = """
            aggregate cast collation conversion domain extension function index materialized operator policy privileges
            procedure routine rule schema sequence statistics table text trigger type view""".split("\\s");

    static Command of(Tokens statement) {
        if (statement.isAny(0, "select", "with", "(")) {
            return CreateTable.intoClause(statement) >= 0
                    ? SELECT_INTO
                    : PlacingCalls.areIn(statement) ? PLACING_CALL : UNKNOWN;
        }
        return switch (statement.isName(0) ? statement.name(0) : "") {
            case "create", "alter", "drop" -> definition(statement);
            case "comment", "grant", "revoke" -> isAboutAnObject(statement) ? DEFINITION : UNKNOWN;
            case "refresh" -> REFRESH;
            case "truncate" -> TRUNCATE;
            case "lock" -> LOCK;
            case "analyze", "analyse" -> ANALYZE;
            case "vacuum" -> VACUUM;
            case "reindex", "cluster" -> REBUILD;
            case "do", "call" -> CODE;
            default -> UNKNOWN;
        };
    }

    /** Whether users' triggers or functions may run on the catalog, other than through the planner. */
    boolean mayRunUserCode() {
        return switch (this) {
            case ALTER_TABLE, REFRESH, TRUNCATE, CODE -> true;
            default -> false;
        };
    }

    /** Whether it may need tables to itself, and takes them before it does what a rollback would not undo. */
    boolean locksTables() {
        return switch (this) {
            case DEFINITION, CREATE_TABLE, ALTER_TABLE, TRUNCATE -> true;
            default -> false;
        };
    }

    /** Where CREATE, ALTER or DROP names the kind of object. */
    static int objectKind(Tokens statement) {
        int at = 1;
        while (statement.isAny(at, MODIFIERS)) {
            at++;
        }
        return at;
    }

    private static Command definition(Tokens statement) {
        int kind = objectKind(statement);
        boolean create = statement.is(0, "create");
        boolean alter = statement.is(0, "alter");
        if (statement.is(kind, "table") && (create || alter)) {
            return create ? CREATE_TABLE : ALTER_TABLE;
        }
        if (statement.matches(kind, "index", "concurrently") && !alter) {
            return create ? CREATE_INDEX_CONCURRENTLY : DROP_INDEX_CONCURRENTLY;
        }
        if (create && statement.matches(kind, "materialized", "view")) {
            return CREATE_MATERIALIZED_VIEW;
        }
        if (alter && statement.is(kind, "sequence")) {
            return ALTER_SEQUENCE;
        }
        return statement.isAny(kind, OBJECTS) ? DEFINITION : UNKNOWN;
    }

    private static boolean isAboutAnObject(Tokens statement) {
        int on = statement.find(0, statement.size(), "on");
        return on < statement.size()
                && !statement.isAny(on + 1, "database", "role", "tablespace", "parameter", "large");
    }
}
