package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Answer;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A crash empties an unlogged table on one server, where one PostgreSQL would empty all of it. What is left on the others
 * must not pass for the table.
 */
public final class UnloggedTables {
    private static final String EMPTIED = """
            SELECT pg_catalog.format('%I.%I', n.nspname, c.relname)
            FROM howdah.emptied e JOIN pg_catalog.pg_class c ON c.oid = e.relation
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            WHERE EXISTS (
                SELECT FROM pg_catalog.unnest($1::pg_catalog.text[]) given
                WHERE pg_catalog.to_regclass(given) IN (SELECT c.oid UNION ALL SELECT pg_catalog.pg_partition_ancestors(c.oid)))
            """;

    /**
     * A sealed table has no rows on that server. {@link UnfilteredRows} would refuse an owner that has given up its own
     * privileges, and so every statement on the table.
     */
    private static final String HAS_ROWS = """
            SELECT FROM CAST($1 AS regclass) relation
            WHERE CASE WHEN NOT howdah.has_seal_policies(relation)
              THEN howdah.ask_as_owner(relation, format('SELECT EXISTS (SELECT FROM %s)::text', relation))::boolean END
            """;

    private UnloggedTables() {}

    /**
     * Fails if a server has lost its part of one of these tables, or of their partitions, and the table still has rows.
     * It asks on the transaction's own connections, which a later crash would end.
     */
    public static void requireWhole(Links links, Collection<String> tables, boolean writes) {
        if (tables.isEmpty()) {
            return;
        }
        List<Server> servers = new ArrayList<>(List.of(Server.CATALOG));
        servers.addAll(links.workers());
        List<Answer> replies =
                links.callAll(servers, server -> List.of(Op.query(TaskSql.of(EMPTIED, List.of(Quote.array(tables))))));
        Map<String, Server> emptied = new TreeMap<>();
        for (int i = 0; i < servers.size(); i++) {
            for (Row table : replies.get(i).rows()) {
                emptied.putIfAbsent(table.text(0), servers.get(i));
            }
        }
        emptied.forEach((table, crashed) -> {
            for (Server server : servers) {
                if (links.asSystem(server, HAS_ROWS, table) > 0) {
                    throw new SqlError(
                                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                                    "unlogged table " + table + " lost part of its rows in a crash")
                            .withHint("TRUNCATE it. One PostgreSQL would have emptied it.")
                            .on(links.cluster().name(crashed));
                }
                if (writes) {
                    links.asSystem(server, "DELETE FROM howdah.emptied WHERE relation = $1::regclass", table);
                }
            }
        });
    }

    /** The same, for a table that is about to be moved or changed. */
    public static void requireWhole(Links links, Table table) {
        String unlogged = """
                SELECT FROM pg_catalog.pg_class
                WHERE relpersistence = 'u' AND (oid = $1 OR oid IN (SELECT relid FROM pg_catalog.pg_partition_tree($1)))
                """;
        if (!table.isLocal()
                && !links.query(Server.CATALOG, unlogged, table.id()).isEmpty()) {
            requireWhole(links, List.of(table.name()), true);
        }
    }
}
