package io.howdah.model;

/** Where a table's rows are. Wherever they are not, the table is a sealed shell. */
public sealed interface Placement {
    /** On the catalog. */
    record Local() implements Placement {}

    /** On every server. The catalog's copy is written first. */
    record Reference() implements Placement {}

    /** On servers outside the cluster, which are only read. */
    record Foreign() implements Placement {}

    /** Each row on one worker. */
    sealed interface Sharded extends Placement {
        ColocationGroup group();
    }

    /** On the worker that owns the shard of the row's value in {@code key}. */
    record Hashed(ColocationGroup group, String key) implements Sharded {}

    /** On any worker of its group, which it shares with no other table. */
    record Random(ColocationGroup group) implements Sharded {}
}
