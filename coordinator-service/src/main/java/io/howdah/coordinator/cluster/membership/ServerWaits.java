package io.howdah.coordinator.cluster.membership;

import java.util.List;
import java.util.Map;

/**
 * Who waits for whose locks on one server. A party is a transaction's id, or {@code pid:} and a backend's.
 *
 * @param catalogPids transactions' ids by their backends on the catalog
 * @param pids the same by their backends on this server
 */
public record ServerWaits(List<Wait> waits, Map<Integer, String> catalogPids, Map<Integer, String> pids) {
    static final ServerWaits NONE = new ServerWaits(List.of(), Map.of(), Map.of());

    public record Wait(String waiter, String holder) {}
}
