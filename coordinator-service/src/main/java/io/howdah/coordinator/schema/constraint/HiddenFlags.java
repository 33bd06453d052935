package io.howdah.coordinator.schema.constraint;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import java.util.List;

/** Copies the row-security flags that a seal hides on the catalog from a worker, so that reading them needs none. */
public final class HiddenFlags {
    private static final String ON_WORKER = """
            SELECT coalesce(pg_catalog.jsonb_agg(flags), '[]') FROM (
                SELECT id AS relation, relrowsecurity AS enabled, relforcerowsecurity AS forced
                FROM ROWS FROM (pg_catalog.unnest($1::pg_catalog.oid[]), pg_catalog.unnest($2::pg_catalog.text[])) t (id, name)
                JOIN pg_catalog.pg_class ON oid = pg_catalog.to_regclass(name)
                WHERE relrowsecurity OR relforcerowsecurity) flags
            """;

    /** It writes only what has changed, since two CREATE INDEX may run on one table side by side. */
    private static final String STORE = """
            MERGE INTO howdah.row_security stored
            USING jsonb_populate_recordset(NULL::howdah.row_security, $2::jsonb) wanted ON wanted.relation = stored.relation
            WHEN MATCHED AND stored <> wanted THEN UPDATE SET enabled = wanted.enabled, forced = wanted.forced
            WHEN NOT MATCHED THEN INSERT VALUES (relation, enabled, forced)
            WHEN NOT MATCHED BY SOURCE AND stored.relation = ANY ($1::oid[]) THEN DELETE
            """;

    private HiddenFlags() {}

    public static void record(Links links, List<Table> tables) {
        List<Table> sealed = tables.stream().filter(Table::isSharded).toList();
        if (!sealed.isEmpty()) {
            String names = Quote.array(sealed.stream().map(Table::name).toList());
            String flags = links.query(links.workers().getFirst(), ON_WORKER, Tables.ids(sealed), names)
                    .getFirst()
                    .text(0);
            links.asSystem(Server.CATALOG, STORE, Tables.ids(sealed), flags);
        }
    }
}
