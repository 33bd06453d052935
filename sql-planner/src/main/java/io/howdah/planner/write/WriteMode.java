package io.howdah.planner.write;

/**
 * Who fires a statement's triggers and foreign keys.
 *
 * @param why for EXPLAIN and for errors; empty if there are no triggers
 * @param firesBefore whether the coordinator fires BEFORE STATEMENT triggers
 */
public record WriteMode(Kind kind, String why, boolean firesBefore) {
    public static final WriteMode NATIVE = new WriteMode(Kind.NATIVE, "", false);

    public enum Kind {
        NATIVE,
        /** The workers, since the triggers that use distributed tables keep to their rows' keys. */
        PROVED,
        /** The workers, but for the keys that span servers. For an insert with no triggers, which sets off no action. */
        SPANNING_KEYS,
        /** The coordinator, when all rows are written. */
        AT_ONCE,
        /** The coordinator, which also makes and writes each row. */
        ROW_BY_ROW
    }

    public boolean isStepped() {
        return kind == Kind.SPANNING_KEYS || isQuiet();
    }

    /** Whether the servers fire nothing. */
    public boolean isQuiet() {
        return kind == Kind.AT_ONCE || kind == Kind.ROW_BY_ROW;
    }

    public boolean isRowByRow() {
        return kind == Kind.ROW_BY_ROW;
    }

    /** Whether other statements run on the way, so that the rows must be found first, at a snapshot that is kept. */
    public boolean isInterrupted() {
        return isRowByRow() || firesBefore;
    }

    /** For EXPLAIN. */
    public String note() {
        return switch (kind) {
            case NATIVE, PROVED -> why.isEmpty() ? "" : "Triggers run where the rows are: " + why;
            case SPANNING_KEYS -> "The coordinator checks the keys that span servers: " + why;
            case AT_ONCE -> "The coordinator fires the triggers and foreign keys: " + why;
            case ROW_BY_ROW -> "The coordinator writes row by row, and fires the triggers and foreign keys: " + why;
        };
    }
}
