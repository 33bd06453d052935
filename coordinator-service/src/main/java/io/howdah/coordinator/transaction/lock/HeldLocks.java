package io.howdah.coordinator.transaction.lock;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.ShardLock;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** The locks on shards that a transaction has asked for, and the workers that its key updates have taken rows from. */
public final class HeldLocks {
    /** The workers that it has taken rows of each group from. */
    private final SetMultimap<Integer, Server> left = HashMultimap.create();

    private final Set<ShardLock> shards = new HashSet<>();

    public HeldLocks() {}

    public void noteDepartures(int group, Collection<Server> workers) {
        left.putAll(group, workers);
    }

    public Set<Server> workersLeft(int group) {
        return Set.copyOf(left.get(group));
    }

    public boolean hasMovedRows() {
        return !left.isEmpty();
    }

    /** Notes a lock on some shards, unless the transaction would then hold more than so many. Returns whether it did. */
    public boolean note(ShardLock lock, int most) {
        int held = shards.stream().mapToInt(other -> other.shards().size()).sum();
        return shards.contains(lock) || (held + lock.shards().size() <= most && shards.add(lock));
    }
}
