package io.howdah.coordinator.schema.constraint;

import io.howdah.model.ErrorFields;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An enforced foreign key.
 *
 * @param colocated whether it pairs the distribution columns of two tables in one group
 * @param onUpdate as in {@code pg_constraint}
 * @param onDelete likewise
 * @param validated the OIDs of it and of its partitions' copies, unless it is NOT VALID
 */
public record ForeignKey(
        long oid,
        String name,
        End child,
        End parent,
        boolean colocated,
        boolean deferrable,
        char onUpdate,
        char onDelete,
        List<String> validated) {
    public enum Kind {
        LOCAL,
        REFERENCE,
        SHARDED
    }

    /** @param root the table's OID or, for a partition, its root's */
    public record End(long root, String label, Kind kind, List<String> columns) {}

    /** Whether a child's server may lack its parent, so that only the coordinator can enforce it. */
    public boolean spans() {
        return switch (parent.kind) {
            case REFERENCE -> false;
            case LOCAL -> child.kind == Kind.SHARDED;
            case SHARDED -> !colocated;
        };
    }

    static boolean writesChild(char action) {
        return action != 'a' && action != 'r';
    }

    /** PostgreSQL's error for a child with these values. */
    public static SqlError noParent(
            String name, String child, List<String> columns, List<@Nullable String> values, String parent) {
        return new SqlError(new ErrorFields(
                SqlState.FOREIGN_KEY_VIOLATION,
                "insert or update on table \"%s\" violates foreign key constraint \"%s\"".formatted(child, name),
                values.stream().anyMatch(Objects::isNull)
                        ? "MATCH FULL does not allow mixing of null and nonnull key values."
                        : "Key (%s)=(%s) is not present in table \"%s\"."
                                .formatted(String.join(", ", columns), String.join(", ", values), parent),
                "",
                0,
                name,
                child,
                "",
                "",
                "",
                Map.of()));
    }
}
