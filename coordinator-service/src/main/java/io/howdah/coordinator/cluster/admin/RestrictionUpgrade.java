package io.howdah.coordinator.cluster.admin;

import io.howdah.coordinator.cluster.job.SystemWork;
import io.howdah.coordinator.cluster.job.SystemWorkRunner;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.HiddenFlags;
import io.howdah.coordinator.schema.constraint.Restrictions;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.SqlError;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Works out anew what each table's code forbids and its seal hides, once, if an earlier release had other rules. */
@Component
final class RestrictionUpgrade {
    private static final Logger LOG = LoggerFactory.getLogger(RestrictionUpgrade.class);

    private final Cluster cluster;
    private final SystemWorkRunner chores;
    private boolean done;

    RestrictionUpgrade(Cluster cluster, SystemWorkRunner chores) {
        this.cluster = cluster;
        this.chores = chores;
    }

    @Scheduled(fixedDelay = 1000)
    void run() {
        try {
            done = done
                    || cluster.administer(Server.CATALOG, "TABLE howdah.stale_restrictions")
                            .isEmpty()
                    || chores.run(RestrictionUpgrade::refresh);
        } catch (SqlError e) {
            LOG.debug("The restrictions will be worked out later: {}", e.getMessage());
        }
    }

    private static boolean refresh(SystemWork chore) {
        Transaction transaction = chore.transaction();
        chore.lockLayout();
        new Restrictions(transaction).refresh();
        HiddenFlags.record(transaction.links(), new Tables(transaction.links()).where("p.kind IS NOT NULL"));
        transaction.links().asSystem(Server.CATALOG, "DELETE FROM howdah.stale_restrictions");
        chore.raiseVersion(transaction.links().workers());
        return true;
    }
}
