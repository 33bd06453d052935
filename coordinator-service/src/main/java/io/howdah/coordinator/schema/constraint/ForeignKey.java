package io.howdah.coordinator.schema.constraint;

import io.howdah.model.SqlError;

/**
 * An enforced foreign key.
 *
 * @param colocated whether it pairs the distribution columns of two tables in one group
 * @param onUpdate as in {@code pg_constraint}
 * @param onDelete likewise
 */
public record ForeignKey(String name, End child, End parent, boolean colocated, char onUpdate, char onDelete) {
    enum Kind {
        LOCAL,
        REFERENCE,
        SHARDED
    }

    /** @param root the table's OID or, for a partition, its root's */
    record End(long root, String label, Kind kind) {}

    /** For how long the key may stand. */
    enum Standing {
        /** Each child row is on a server that has its parent. */
        SOUND,
        /** A local child of a distributed parent: the state between distributing the one and the other. */
        WHILE_CHILD_IS_EMPTY,
        /** Placing the other table in the same transaction may still mend it. */
        UNTIL_COMMIT,
        NEVER
    }

    Standing standing() {
        return switch (parent.kind) {
            case REFERENCE -> Standing.SOUND;
            case LOCAL -> child.kind == Kind.SHARDED ? Standing.UNTIL_COMMIT : Standing.SOUND;
            case SHARDED ->
                switch (child.kind) {
                    case LOCAL -> Standing.WHILE_CHILD_IS_EMPTY;
                    case REFERENCE -> Standing.UNTIL_COMMIT;
                    case SHARDED -> colocated ? Standing.SOUND : Standing.NEVER;
                };
        };
    }

    public boolean isSound() {
        return standing() == Standing.SOUND;
    }

    /** Why it is not sound. */
    String problem() {
        String tables = "foreign key \"%s\" from %s to %s".formatted(name, describe(child), describe(parent));
        return standing() == Standing.NEVER
                ? tables + " does not join colocated tables on their distribution columns"
                : tables + " cannot be enforced";
    }

    String remedy() {
        String remedy = parent.kind == Kind.LOCAL
                ? "Make \"%2$s\" a reference table, or distribute it, before \"%1$s\" or in the same transaction."
                : "Distribute \"%1$s\" with \"%2$s\" by a column of the foreign key, in the same transaction if it has"
                        + " rows; or make \"%2$s\" a reference table.";
        return remedy.formatted(child.label, parent.label);
    }

    public SqlError refusal() {
        return SqlError.unsupported(problem(), remedy());
    }

    private static String describe(End end) {
        String kind = switch (end.kind) {
            case LOCAL -> "local";
            case REFERENCE -> "reference";
            case SHARDED -> "distributed";
        };
        return kind + " table \"" + end.label + "\"";
    }
}
