package io.howdah.model;

import io.howdah.rpc.Rowset;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The rows that a statement may read on a worker, or that a transaction has changed there.
 *
 * @param everything any table, and the schema, which every statement depends on
 * @param groups otherwise, the shards of each colocation group; none for the whole group
 */
public record Footprint(boolean everything, Map<Integer, Set<Integer>> groups) {
    public static final Footprint EVERYTHING = new Footprint(true, Map.of());

    /** No rows. It still overlaps {@link #EVERYTHING}. */
    public static final Footprint NO_ROWS = new Footprint(false, Map.of());

    /** More shards than this count as their whole group, so that a footprint stays small. */
    private static final int MOST_SHARDS = 32;

    public static Footprint ofGroup(int group) {
        return ofShards(group, Set.of());
    }

    public static Footprint ofShards(int group, Collection<Integer> shards) {
        return new Footprint(false, Map.of(group, bounded(Set.copyOf(shards))));
    }

    public Footprint and(Footprint other) {
        if (everything || other.equals(NO_ROWS)) {
            return this;
        }
        if (other.everything || groups.isEmpty()) {
            return other;
        }
        Map<Integer, Set<Integer>> both = new HashMap<>(groups);
        other.groups.forEach((group, shards) -> both.merge(group, shards, Footprint::union));
        return new Footprint(false, Map.copyOf(both));
    }

    public boolean overlaps(Footprint other) {
        if (everything || other.everything) {
            return true;
        }
        for (Map.Entry<Integer, Set<Integer>> group : groups.entrySet()) {
            Set<Integer> mine = group.getValue();
            Set<Integer> theirs = other.groups.get(group.getKey());
            if (theirs != null && (mine.isEmpty() || theirs.isEmpty() || !Collections.disjoint(mine, theirs))) {
                return true;
            }
        }
        return false;
    }

    /** Whether it may have several shards of one group. */
    public boolean spansShards() {
        return everything || groups.values().stream().anyMatch(shards -> shards.size() != 1);
    }

    private static Set<Integer> union(Set<Integer> some, Set<Integer> others) {
        if (some.isEmpty() || others.isEmpty()) {
            return Set.of();
        }
        Set<Integer> all = new HashSet<>(some);
        all.addAll(others);
        return bounded(all);
    }

    private static Set<Integer> bounded(Set<Integer> shards) {
        return shards.size() > MOST_SHARDS ? Set.of() : shards;
    }

    public static Footprint of(Rowset rowset) {
        Map<Integer, Set<Integer>> groups = new HashMap<>();
        rowset.getGroupsMap().forEach((group, shards) -> groups.put(group, Set.copyOf(shards.getIndexesList())));
        return new Footprint(rowset.getEverything(), groups);
    }

    public Rowset toRowset() {
        Rowset.Builder rowset = Rowset.newBuilder().setEverything(everything);
        groups.forEach((group, shards) -> rowset.putGroups(
                group, Rowset.Shards.newBuilder().addAllIndexes(shards).build()));
        return rowset.build();
    }
}
