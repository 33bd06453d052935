package io.howdah.coordinator.admin;

import io.howdah.coordinator.cluster.Cluster;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.job.Chores;
import io.howdah.coordinator.transaction.Parallel;
import io.howdah.model.Row;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Finds a place in each server's write-ahead log, such that servers recovered to those places agree.
 *
 * <p>Nobody decides or finishes a commit while the gate is held for a reader. So a transaction that is prepared at a
 * worker's place is either recorded as committed at the catalog's, and prepared or committed on all of its workers, or
 * is committed nowhere. Recovery finishes both kinds, as it does after a crash.
 */
@Component
public final class RestorePoints {
    private static final Logger LOG = LoggerFactory.getLogger(RestorePoints.class);

    /**
     * Recovery stops only at a record, so this writes and flushes one. Unlike pg_create_restore_point, it needs no
     * privilege.
     */
    private static final String MARK = """
            SELECT pg_current_wal_insert_lsn(),
                pg_walfile_name(pg_logical_emit_message(false, 'howdah', 'restore point', flush => true) - 1)
            """;

    private final Cluster cluster;
    private final Chores chores;

    /** @param walFile the last segment that recovery needs */
    public record Place(String server, String lsn, String walFile) {}

    RestorePoints(Cluster cluster, Chores chores) {
        this.cluster = cluster;
        this.chores = chores;
    }

    /** Returns the catalog's place, and then each worker's. */
    public List<Place> create() {
        // A worker that hangs must be found out before commits wait for it.
        Parallel.map(cluster.refresh(), worker -> cluster.administer(worker.server(), "SELECT 1"), () -> {});
        List<Place> point = chores.run(chore -> {
            List<Place> places = new ArrayList<>();
            chore.transaction().underGate(List.of(), () -> {
                places.addAll(Parallel.map(cluster.refresh(), worker -> mark(worker.server()), () -> {}));
                // Last in time, so that its sequences are past every value that a worker has stored.
                places.addFirst(mark(Server.CATALOG));
            });
            return places;
        });
        LOG.info("Made a restore point: {}", point);
        return point;
    }

    private Place mark(Server server) {
        Row row = cluster.administer(server, MARK).getFirst();
        return new Place(cluster.name(server), row.text(0), row.text(1));
    }
}
