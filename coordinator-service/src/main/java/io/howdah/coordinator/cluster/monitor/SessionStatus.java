package io.howdah.coordinator.cluster.monitor;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client's session at one moment, as some caller may see it.
 *
 * @param transaction the id of the one that it has open
 * @param catalogPid its backend on the catalog, or 0
 * @param columns those of {@code pg_stat_activity} and {@code pg_stat_ssl}, by name. It has no {@code state} if the
 *     caller has no rights over it
 */
public record SessionStatus(int pid, @Nullable String transaction, int catalogPid, Map<String, String> columns) {
    public static final String ACTIVE = "active";

    /** Whether the caller has rights over it. */
    public boolean showsAll() {
        return columns.containsKey("state");
    }

    /** Whether it may be waiting for a lock. */
    public boolean mayBeActive() {
        return columns.getOrDefault("state", ACTIVE).equals(ACTIVE);
    }
}
