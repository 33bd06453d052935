package io.howdah.coordinator.plan;

import io.howdah.model.ShardMap;
import java.util.List;

/** The servers that a stage runs on. */
public sealed interface Sites {
    record Catalog() implements Sites {}

    record Workers(List<Integer> ids) implements Sites {}

    /** The workers that own these keys, and at least one. */
    record Owners(List<Keys> keys) implements Sites {}

    /** The servers that got any rows of an input. */
    record Receivers(int input) implements Sites {}

    /** Several tasks on each worker, each over one of the ranges of shards that the given parameter lists. */
    record Shards(ShardMap map, int parameter) implements Sites {}
}
