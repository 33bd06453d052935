package io.howdah.coordinator.session.trigger;

import io.howdah.coordinator.schema.key.GlobalIndex;
import io.howdah.sql.tree.Relation.Operation;

/** The check of a deferrable {@link GlobalIndex}. */
record DeferrableKey(GlobalIndex index) implements AfterAction {
    @Override
    public String triggerName() {
        return "Unique_ConstraintTrigger_" + index.claims();
    }

    @Override
    public Deferrable deferrable(Operation operation) {
        return new Deferrable(index.schema(), index.constraint(), index.initiallyDeferred());
    }
}
