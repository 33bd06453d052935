package io.howdah.coordinator.transaction.lock;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Enlistment;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.LayoutLock;

/** One transaction's view of, and hold on, which workers there are and where shards are. */
public final class LayoutHold {
    private final Links links;
    private final Enlistment enlistment;

    public LayoutHold(Links links, Enlistment enlistment) {
        this.links = links;
        this.enlistment = enlistment;
    }

    /** Catches up with any change of workers or of shards that the catalog has committed. */
    public void catchUp() {
        links.cluster().refresh();
    }

    /** Keeps workers from joining or leaving, and shards from moving, until the transaction ends. */
    public void hold() {
        links.execute(Server.CATALOG, LayoutLock.SHARED);
        catchUp();
    }

    /** Like {@link #hold}, for a statement that may be one that cannot run once the transaction has begun. */
    public void holdWithoutBeginning() {
        if (enlistment.holdLayoutOutside(links)) {
            catchUp();
        } else {
            hold();
        }
    }
}
