package io.howdah.coordinator.transaction.lock;

import io.howdah.model.GroupLock;
import io.howdah.model.ShardLock;
import java.util.HashSet;
import java.util.Set;

/** The locks on groups and shards that a transaction has asked for. */
public final class HeldLocks {
    private final Set<GroupLock> groups = new HashSet<>();
    private final Set<ShardLock> shards = new HashSet<>();

    public HeldLocks() {}

    /** Returns whether it is the first time. */
    public boolean note(GroupLock lock) {
        return groups.add(lock);
    }

    public boolean hasMovedRows() {
        return !groups.isEmpty();
    }

    /** Notes a lock on some shards, unless the transaction would then hold more than so many. Returns whether it did. */
    public boolean note(ShardLock lock, int most) {
        int held = shards.stream().mapToInt(other -> other.shards().size()).sum();
        return shards.contains(lock) || (held + lock.shards().size() <= most && shards.add(lock));
    }
}
