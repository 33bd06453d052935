package io.howdah.coordinator.session.trigger;

import io.howdah.sql.tree.Relation.Operation;
import org.jspecify.annotations.Nullable;

/** Something that PostgreSQL does by a trigger. */
sealed interface AfterAction permits UserTrigger, KeyLink, DeferrableKey {
    /** Triggers fire in the order of these. */
    String triggerName();

    /** What outlasts a rename. */
    default String identity() {
        return triggerName();
    }

    /** The constraint that decides when it fires; null if it cannot be deferred. */
    @Nullable
    Deferrable deferrable(Operation operation);

    /** SET CONSTRAINTS takes all of one name in a schema. */
    record Deferrable(long schema, String name, boolean initiallyDeferred) {}
}
