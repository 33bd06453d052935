package io.howdah.model;

import java.util.BitSet;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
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

    /** The lowest hash of a shard, or one more than the highest of all for the shard count. */
    public long firstHash(int shard) {
        return Math.ceilDiv((long) shard << 32, owners.size()) - (1L << 31);
    }

    public int ownerOf(int hash) {
        return owners.get(shardOf(hash));
    }

    public SortedSet<Integer> workers() {
        SortedSet<Integer> workers = new TreeSet<>();
        BitSet seen = new BitSet();
        for (int owner : owners) {
            if (!seen.get(owner)) {
                seen.set(owner);
                workers.add(owner);
            }
        }
        return workers;
    }

    /** A bit string with a 1 for each shard that the worker owns. */
    public String bitsOf(int worker) {
        return owners.stream().map(owner -> owner == worker ? "1" : "0").collect(Collectors.joining());
    }

    /** SQL for {@link #shardOf}. */
    public String shardSql(String hash) {
        return "((((" + hash + ")::bigint + 2147483648) * " + owners.size() + ") >> 32)::integer";
    }
}
