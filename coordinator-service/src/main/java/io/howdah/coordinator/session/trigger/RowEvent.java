package io.howdah.coordinator.session.trigger;

import io.howdah.sql.tree.Relation.Operation;
import org.jspecify.annotations.Nullable;

/** What a trigger fires for. The rows are text, of the table's own type. A statement's event has none. */
record RowEvent(
        TableTriggers table,
        Operation operation,
        @Nullable String oldRow,
        @Nullable String newRow) {
    RowEvent withNewRow(String other) {
        return new RowEvent(table, operation, oldRow, other);
    }
}
