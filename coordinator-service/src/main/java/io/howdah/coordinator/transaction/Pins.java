package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.membership.Server;
import java.util.Set;

/**
 * The snapshots that a statement has pinned on every server, at which a STABLE function reads.
 *
 * @param schemaVersion the version that they show, which says where the shards are
 */
public record Pins(int id, Set<Server> servers, long schemaVersion) {
    /** A statement was planned for a later schema than the pins show. It is not for a handler to catch. */
    public static final class Outdated extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Outdated() {
            super(null, null, false, false);
        }
    }

    public void require(long planned) {
        if (planned != schemaVersion) {
            throw new Outdated();
        }
    }
}
