package io.howdah.coordinator.transaction.link;

import io.howdah.rpc.SegmentLogin;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The snapshots that a transaction keeps on foreign segments, one for each login. A worker keeps each while its link is open. */
final class SegmentHolds {
    private final Map<SegmentLogin, Hold> holds = new ConcurrentHashMap<>();

    record Hold(String name, SegmentLink link) {}

    Hold of(SegmentLogin login, Supplier<Hold> first) {
        Hold hold = holds.get(login);
        if (hold == null) {
            hold = first.get();
            holds.put(login, hold);
        }
        return hold;
    }

    void release() {
        holds.values().forEach(hold -> hold.link.close());
        holds.clear();
    }
}
