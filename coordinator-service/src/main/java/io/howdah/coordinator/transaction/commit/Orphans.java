package io.howdah.coordinator.transaction.commit;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Gid;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.List;

/** Ends the prepared transactions that no coordinator owns, as their deciders' commit records say. */
public final class Orphans {
    private final Witnesses servers;

    /** What recovery asks of the servers. Each call throws if its server cannot answer yet. */
    public interface Witnesses {
        boolean isMember(Server worker);

        /** Waits until the transaction that would insert this commit record has ended. */
        boolean hasRecord(Server decider, Gid record);

        void finish(Server worker, Gid prepared, boolean commit);
    }

    public Orphans(Witnesses servers) {
        this.servers = servers;
    }

    /** Returns the errors of those that stay prepared, to be tried again. */
    public List<SqlError> finish(Server worker, List<Gid> orphans) {
        List<SqlError> setbacks = new ArrayList<>();
        for (Gid gid : orphans) {
            Server decider = new Server(gid.decider());
            try {
                // A worker is removed only once all the others have finished what it may have decided.
                boolean present = decider.isCatalog() || servers.isMember(decider);
                servers.finish(worker, gid, present && servers.hasRecord(decider, gid.onLane(0)));
            } catch (SqlError e) {
                setbacks.add(e);
            }
        }
        return setbacks;
    }
}
