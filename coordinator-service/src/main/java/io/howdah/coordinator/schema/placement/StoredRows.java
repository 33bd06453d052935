package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import java.util.List;

/** Whether a locked table has rows. A transaction that keeps its snapshot may not see them all. */
public final class StoredRows {
    private static final String HAS_PAGES = """
            SELECT pg_relation_size($1::regclass) > 0
                OR EXISTS (SELECT FROM pg_partition_tree($1::regclass) WHERE pg_relation_size(relid) > 0)
            """;

    private StoredRows() {}

    /** The servers that between them have each row once. */
    public static List<Server> holders(Links links, Table table) {
        return table.isSharded() ? links.workers() : List.of(Server.CATALOG);
    }

    public static boolean mayHaveRows(Links links, Table table) {
        List<Server> holders = holders(links, table);
        if (!links.characteristics().isolation().keepsSnapshot()) {
            return new RowMover(links, table).exists(holders, "true");
        }
        return links.inParallel(
                        holders,
                        server -> links.query(server, HAS_PAGES, table.name())
                                .getFirst()
                                .flag(0))
                .contains(true);
    }

    /** Comes before work that must reach every row, since those committed after the snapshot would be left behind. */
    public static void requireAllVisible(Links links, Table table) {
        if (links.characteristics().isolation().keepsSnapshot() && mayHaveRows(links, table)) {
            throw SqlError.unsupported(
                    "this change to \"" + table.label() + "\" must see all of its rows, and this transaction may not",
                    "Run it in READ COMMITTED.");
        }
    }
}
