package io.howdah.coordinator.cluster.monitor;

/** A value of a colocation group's distribution key. Spellings that have one hash are one key, as they are for a shard. */
public record TenantKey(int group, int hash, String value) {
    /** Tells it from other keys, on any coordinator. */
    public long id() {
        return ((long) group << Integer.SIZE) | Integer.toUnsignedLong(hash);
    }
}
