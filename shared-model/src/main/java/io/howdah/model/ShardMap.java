package io.howdah.model;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The id of the worker that owns each shard. A shard is one of equal ranges of a key's 32-bit hash. */
public record ShardMap(List<Integer> owners) {
    /** The hash that stands for a NULL key, which puts it in shard 0. */
    public static final int NULL_HASH = Integer.MIN_VALUE;

    public ShardMap {
        owners = List.copyOf(owners);
    }

    /** Deals the shards out to the workers in turn. */
    public static ShardMap even(int shardCount, List<Integer> workers) {
        return new ShardMap(IntStream.range(0, shardCount)
                .mapToObj(shard -> workers.get(shard % workers.size()))
                .toList());
    }

    public int shardCount() {
        return owners.size();
    }

    public int shardOf(int hash) {
        return (int) (((hash + (1L << 31)) * owners.size()) >> 32);
    }

    public int ownerOf(int hash) {
        return owners.get(shardOf(hash));
    }

    public SortedSet<Integer> workers() {
        return new TreeSet<>(owners);
    }

    /** SQL for {@link #shardOf}. */
    public String shardSql(String hash) {
        return "((((" + hash + ")::bigint + 2147483648) * " + owners.size() + ") >> 32)::integer";
    }
}
