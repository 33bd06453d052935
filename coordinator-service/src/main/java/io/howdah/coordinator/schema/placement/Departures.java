package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Footprint;
import io.howdah.model.Quote;
import java.util.Collection;
import java.util.List;

/**
 * A row that moves to another worker looks deleted to whoever had found it. So each transaction that takes rows from a worker
 * leaves a mark there. A statement that may have missed a row looks for a mark that its snapshot did not show.
 */
public final class Departures {
    /** Must run at the statement's snapshot, or at an earlier one. */
    public static final String WATCH =
            "SELECT pg_catalog.set_config('howdah.watched', pg_catalog.pg_current_snapshot()::text, true)";

    /** A statement has no snapshot between its last row and its look, so marks stay a while longer than snapshots need. */
    private static final String MARK = """
            WITH expired AS (
                DELETE FROM howdah.departure WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM (SELECT ctid, * FROM howdah.departure ORDER BY xid LIMIT 10 FOR UPDATE SKIP LOCKED) oldest
                    WHERE at < now() - interval '10 min' AND age(xid::xid) > (SELECT max(age(backend_xmin)) FROM pg_stat_activity))))
            INSERT INTO howdah.departure VALUES (pg_current_xact_id(), $1::integer, clock_timestamp())
            """;

    private static final String SINCE = """
            SELECT EXISTS (
                SELECT FROM howdah.departure, (SELECT pg_catalog.current_setting('howdah.watched')::pg_catalog.pg_snapshot) watched (seen)
                WHERE xid >= pg_catalog.pg_snapshot_xmin(seen) AND NOT pg_catalog.pg_visible_in_snapshot(xid, seen)
                  AND xid IS DISTINCT FROM pg_catalog.pg_current_xact_id_if_assigned() AND colocation_group = ANY ($1::integer[]))
            """;

    private Departures() {}

    static void mark(Links links, Server worker, int group) {
        links.asSystem(worker, MARK, Integer.toString(group));
    }

    /** Whether another transaction has taken rows of these groups from one of the workers, since {@link #WATCH} ran there. */
    public static boolean since(Links links, Collection<Server> workers, Collection<Integer> groups) {
        Op look = Op.prepared(
                SINCE, Quote.array(groups.stream().map(Object::toString).toList()));
        return links.callAll(workers, worker -> List.of(look), Footprint.NO_ROWS).stream()
                .anyMatch(answer -> answer.rows().getFirst().flag(0));
    }
}
