package io.howdah.coordinator.session.trigger;

import com.google.common.base.Suppliers;
import io.howdah.coordinator.routine.Stepper;
import io.howdah.coordinator.routine.StoredTrigger;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.Relation.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a statement and its cascades do to one table by one operation, which statement triggers take as one. */
final class StatementChanges {
    final TableTriggers table;
    final Operation operation;

    /** The one that made them, and so runs their AFTER triggers. */
    final String role;

    /** Whether its BEFORE STATEMENT triggers have fired. */
    boolean begun;

    /** How many times its AFTER STATEMENT triggers were queued. Only the last counts. */
    int endings;

    private final boolean keepsOld;
    private final boolean keepsNew;
    private final List<String> oldRows = new ArrayList<>();
    private final List<String> newRows = new ArrayList<>();
    private final Supplier<String> oldTable = Suppliers.memoize(() -> Quote.array(oldRows));
    private final Supplier<String> newTable = Suppliers.memoize(() -> Quote.array(newRows));
    private long characters;
    private boolean closed;

    StatementChanges(TableTriggers table, Operation operation, String role) {
        this.role = role;
        this.table = table;
        this.operation = operation;
        List<StoredTrigger> triggers = table.triggers().stream()
                .map(UserTrigger::stored)
                .filter(trigger -> trigger.firesOn(operation))
                .toList();
        this.keepsOld = triggers.stream().anyMatch(trigger -> trigger.oldTable() != null);
        this.keepsNew = triggers.stream().anyMatch(trigger -> trigger.newTable() != null);
    }

    /** Whether a trigger has seen its transition tables, so that later changes make others. */
    boolean isClosed() {
        return closed;
    }

    void add(@Nullable String oldRow, @Nullable String newRow) {
        if (keepsOld && oldRow != null) {
            keep(oldRows, oldRow);
        }
        if (keepsNew && newRow != null) {
            keep(newRows, newRow);
        }
    }

    private void keep(List<String> rows, String row) {
        characters += row.length();
        if (characters > Stepper.MOST_CHARACTERS) {
            throw new SqlError(
                            SqlState.PROGRAM_LIMIT_EXCEEDED,
                            "the transition tables of \"%s\" can hold at most %d characters"
                                    .formatted(table.shape().name(), Stepper.MOST_CHARACTERS))
                    .withHint("Change fewer rows with each statement.");
        }
        rows.add(table.withoutGenerated(row, false));
    }

    /** As arrays, by the names that the trigger gives them. */
    Map<String, String> transitionTables(StoredTrigger trigger) {
        Map<String, String> tables = new HashMap<>();
        if (trigger.oldTable() != null) {
            tables.put(trigger.oldTable(), oldTable.get());
        }
        if (trigger.newTable() != null) {
            tables.put(trigger.newTable(), newTable.get());
        }
        closed |= !tables.isEmpty();
        return tables;
    }
}
