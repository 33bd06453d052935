package io.howdah.coordinator.cluster.backup;

import io.howdah.coordinator.cluster.job.SystemWorkRunner;
import io.howdah.coordinator.cluster.membership.Cluster;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Row;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Finds a place in each server's write-ahead log, such that servers recovered to those places agree.
 *
 * <p>The places are marked at one moment, as a statement's snapshots are taken. So a transaction is either committed
 * at all of them, or has no commit record at its decider's, and recovery rolls back what it has prepared. No worker has
 * stored a value that the catalog's sequences have not reached.
 */
@Component
public final class RestorePoints {
    private static final Logger LOG = LoggerFactory.getLogger(RestorePoints.class);

    /**
     * Recovery stops only at a record, so this writes and flushes one. Unlike pg_create_restore_point, it needs no
     * privilege.
     */
    private static final String MARK = """
            SELECT pg_catalog.pg_current_wal_insert_lsn(),
                pg_catalog.pg_walfile_name(pg_catalog.pg_logical_emit_message(false, 'howdah', 'restore point', flush => true) - 1)
            """;

    private final Cluster cluster;
    private final SystemWorkRunner chores;

    /** @param walFile the last segment that recovery needs */
    public record Place(String server, String lsn, String walFile) {}

    RestorePoints(Cluster cluster, SystemWorkRunner chores) {
        this.cluster = cluster;
        this.chores = chores;
    }

    /** Returns the catalog's place, and then each worker's. */
    public List<Place> create() {
        List<Server> servers = new ArrayList<>(List.of(Server.CATALOG));
        cluster.refresh().forEach(worker -> servers.add(worker.server()));
        List<Place> point = chores.run(chore -> {
            // A worker that hangs must be found out before commits wait for it.
            chore.transaction().links().callAll(servers, server -> List.of());
            chore.transaction().links().asSystem(Server.CATALOG, Cluster.holdBeats());
            return chore
                    .transaction()
                    .links()
                    .atOneMoment(servers, server -> List.of(Op.execute(MARK)))
                    .entrySet()
                    .stream()
                    .map(marked ->
                            place(marked.getKey(), marked.getValue().rows().getFirst()))
                    .toList();
        });
        cluster.workers().forEach(cluster::beat);
        LOG.info("Made a restore point: {}", point);
        return point;
    }

    private Place place(Server server, Row row) {
        return new Place(cluster.name(server), row.text(0), row.text(1));
    }
}
