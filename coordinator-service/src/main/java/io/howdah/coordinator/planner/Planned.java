package io.howdah.coordinator.planner;

import io.howdah.coordinator.plan.Output;
import io.howdah.coordinator.sql.From;
import io.howdah.coordinator.sql.Query;
import org.jspecify.annotations.Nullable;

/**
 * A query whose answer is the rows that it gives on the servers of its locus.
 *
 * @param merge what the coordinator must still do with them; only a statement's top query has one
 */
record Planned(Query query, Locus locus, Output.@Nullable Merge merge) {
    Planned(Query query, Locus locus) {
        this(query, locus, null);
    }

    /** As a FROM item with the given item's alias and columns. */
    Placed as(From.Derived derived) {
        return new Placed(derived.with(query), locus.named(derived.columns()));
    }
}
