package io.howdah.planner.stage;

import io.howdah.planner.plan.Output;
import io.howdah.sql.tree.From;
import io.howdah.sql.tree.Query;
import org.jspecify.annotations.Nullable;

/**
 * A query whose answer is the rows that it gives on the servers of its locus.
 *
 * @param merge what the coordinator must still do with them; only a statement's top query has one
 */
public record LocatedQuery(Query query, Locus locus, Output.@Nullable Merge merge) {
    public LocatedQuery(Query query, Locus locus) {
        this(query, locus, null);
    }

    /** As a FROM item with the given item's alias and columns. */
    public LocatedFrom as(From.Derived derived) {
        return new LocatedFrom(derived.with(query), locus.named(derived.columns()));
    }
}
