package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.monitor.Gathered;
import io.howdah.coordinator.cluster.monitor.KeyUsage;
import io.howdah.coordinator.cluster.monitor.StatementTotals;
import io.howdah.coordinator.cluster.monitor.StatementUsage;

/** What the other coordinators have counted. A front door provides the way there. */
public interface RemoteUsage {
    Gathered<StatementUsage> statements(Caller caller);

    Gathered<KeyUsage> keys();

    Gathered<StatementTotals> totals();

    /** Returns how many coordinators did not answer. */
    int forgetStatements();

    /** Returns how many coordinators did not answer. */
    int forgetKeys();
}
