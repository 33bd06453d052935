package io.howdah.coordinator.cluster.monitor;

/** What the statements for one key have cost. */
public record KeyUsage(TenantKey key, Usage usage) {
    public KeyUsage plus(KeyUsage other) {
        return new KeyUsage(key, usage.plus(other.usage));
    }
}
