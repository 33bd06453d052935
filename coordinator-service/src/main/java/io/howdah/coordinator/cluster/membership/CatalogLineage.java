package io.howdah.coordinator.cluster.membership;

import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a restored copy of the catalog from the original's workers. The catalog counts beats for each worker, and tells
 * it the count once that is durable. So a worker that is ahead has served a later state of the catalog than this one.
 * A standby that is promoted has every beat.
 */
final class CatalogLineage {
    /** A transaction that has this keeps every worker's count at or below the catalog's. */
    static final String HOLD = "LOCK howdah.beat IN SHARE MODE";

    private static final String ADVANCE = """
            INSERT INTO howdah.beat AS b VALUES ($1, 1) ON CONFLICT (worker) DO UPDATE SET beat = b.beat + 1 RETURNING beat
            """;

    private final Cluster cluster;
    private final Set<Worker> own = ConcurrentHashMap.newKeySet();

    CatalogLineage(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Asks the worker only the first time. One that asks to join has no id yet. */
    void require(Worker worker) {
        if (worker.id() != 0 && !own.contains(worker)) {
            check(worker);
        }
    }

    void advance(Worker worker) {
        check(worker);
        String beat = onCatalog(ADVANCE, worker).getFirst().text(0);
        // A worker that forgets this is only behind, so it need not wait for a flush or a standby.
        cluster.onAny(worker).administer("""
                UPDATE howdah.identity SET beat = greatest(beat, $1::bigint)
                RETURNING set_config('synchronous_commit', 'off', true)
                """, beat);
    }

    private void check(Worker worker) {
        // In this order, since other coordinators advance both.
        long told = cluster.onAny(worker)
                .administer("SELECT beat FROM howdah.identity")
                .getFirst()
                .number(0);
        long counted = onCatalog("SELECT coalesce(max(beat), 0) FROM howdah.beat WHERE worker = $1", worker)
                .getFirst()
                .number(0);
        if (told > counted) {
            own.remove(worker);
            throw new SqlError(
                            SqlState.CONNECTION_FAILURE,
                            "worker \"" + worker.name() + "\" belongs to a later state of the catalog")
                    .withDetail("This catalog is a restored copy, or has lost commits.")
                    .withHint("Restore the worker to the same point, and add it with its new address.")
                    .on(worker.name());
        }
        own.add(worker);
    }

    private List<Row> onCatalog(String sql, Worker worker) {
        return cluster.administer(Server.CATALOG, sql, Integer.toString(worker.id()));
    }
}
