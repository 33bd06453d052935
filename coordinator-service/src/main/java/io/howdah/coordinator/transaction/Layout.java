package io.howdah.coordinator.transaction;

import io.howdah.coordinator.cluster.Server;
import io.howdah.model.LayoutLock;
import java.util.List;

/** One transaction's view of, and hold on, which workers there are and where shards are. */
public final class Layout {
    private final Transaction transaction;
    private final Participants participants;

    Layout(Transaction transaction, Participants participants) {
        this.transaction = transaction;
        this.participants = participants;
    }

    /** Catches up with any change of workers or of shards that the catalog has committed. */
    public void catchUp() {
        transaction.cluster().refresh();
    }

    /** Keeps workers from joining or leaving, and shards from moving, until the transaction ends. */
    public void hold() {
        transaction.execute(Server.CATALOG, LayoutLock.SHARED);
        catchUp();
    }

    /** Like {@link #hold}, for a statement that may be one that cannot run once the transaction has begun. */
    void holdWithoutBeginning() {
        Participant catalog = participants.connect(Server.CATALOG);
        if (catalog.begun) {
            hold();
        } else if (!catalog.mustReleaseLayout) {
            catalog.mustReleaseLayout = true;
            transaction.executeOutside(List.of(Server.CATALOG), LayoutLock.SHARED_UNTIL_RELEASED);
            catchUp();
        }
    }
}
