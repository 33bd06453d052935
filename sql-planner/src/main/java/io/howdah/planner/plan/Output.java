package io.howdah.planner.plan;

import io.howdah.model.ShardMap;
import io.howdah.sql.tree.Template;
import io.howdah.sql.tree.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a stage's rows go. */
public sealed interface Output {
    /** It returns none, or none that anyone wants. */
    record None() implements Output {}

    /** The first {@code width} columns are the statement's result, and {@code hidden} more follow them. */
    record Client(int width, int hidden, @Nullable Merge merge) implements Output {}

    /**
     * An input of later stages.
     *
     * @param index the columns that they look rows up by
     * @param why what made the rows move
     */
    record Send(int input, List<ValueType> columns, List<Integer> index, Route route, String why) implements Output {}

    sealed interface Route {}

    /** To each server that reads the input. If that is the catalog, this is a gather. */
    record Broadcast() implements Route {}

    /** To the owner of the hash in an extra first column. */
    record ByHash(ShardMap shards) implements Route {}

    /** To the worker whose id is in an extra first column. */
    record ToOwner() implements Route {}

    /** To the first server that reads the input. */
    record ToOne() implements Route {}

    /** They stay on their server. */
    record Keep() implements Route {}

    /**
     * Each task's rows are sorted, and are merged and then limited.
     *
     * @param limits null if there are none
     * @param asked whether the user asked for the order
     */
    record Merge(List<MergeKey> keys, @Nullable Limits limits, boolean asked) {}

    /** @param direction as in ORDER BY, such as DESC NULLS LAST */
    record MergeKey(int column, ValueType type, String direction) {}

    /** @param query gives the offset and the count, for when they are not {@code values} */
    record Limits(@Nullable List<RoutingKeys.Value> values, Template query, boolean withTies) {}
}
