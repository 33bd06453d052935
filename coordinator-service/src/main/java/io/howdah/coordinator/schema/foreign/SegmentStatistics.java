package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.ForeignTableReader;
import io.howdah.coordinator.schema.catalog.RelationReader;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SegmentLink;
import io.howdah.coordinator.transaction.link.SegmentLogins;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import io.howdah.sql.tree.Relation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** ANALYZE for foreign tables. Each segment samples its own rows, and sends only counts. */
public final class SegmentStatistics {
    /** As many as PostgreSQL's own ANALYZE takes. */
    private static final double SAMPLE_ROWS = 30_000;

    /** Above this, a table's pages are sampled, and its rows are not counted. */
    private static final double MOST_TO_COUNT = 1_000_000;

    private static final String STORE = """
            INSERT INTO howdah.foreign_statistics
            SELECT $1::oid, $2::float8, coalesce(jsonb_object_agg(attnum, count), '{}')
            FROM unnest($3::text[], $4::float8[]) found (name, count) JOIN pg_attribute ON attrelid = $1::oid AND attname = name
            ON CONFLICT (relation) DO UPDATE SET row_count = excluded.row_count, distinct_values = excluded.distinct_values
            """;

    private static final String SHOW = """
            SELECT pg_catalog.pg_restore_relation_stats('schemaname', nspname::text, 'relname', relname::text, 'reltuples', row_count::real)
            FROM howdah.foreign_stats JOIN pg_catalog.pg_class c ON c.oid = relation
            JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1::oid
            """;

    private final Links links;

    /** @param distinct by the column's position, from 1 */
    private record Share(double rows, Map<Integer, Double> distinct) {}

    public SegmentStatistics(Links links) {
        this.links = links;
    }

    /** As in PostgreSQL, it logs in as each table's owner, and passes over a table that the role may not maintain. */
    public void gather(Collection<Table> tables) {
        for (Table table : tables) {
            Row access = links.query(
                            Server.CATALOG,
                            "SELECT pg_catalog.has_table_privilege(oid, 'MAINTAIN'), pg_catalog.pg_get_userbyid(relowner)"
                                    + " FROM pg_catalog.pg_class WHERE oid = $1::oid",
                            table.id())
                    .getFirst();
            if (access.flag(0)) {
                gather(table, access.text(1));
            }
        }
    }

    private void gather(Table table, String owner) {
        Tokens name = new Tokens(table.name());
        Relation relation = RelationReader.read(links, name.name(0), name.name(2), "");
        List<Share> shares = shares(relation, ForeignTableReader.read(links, relation), owner);
        List<String> counts = IntStream.rangeClosed(1, relation.attributes().size())
                .mapToObj(column -> Long.toString(Math.round(distinct(shares, column))))
                .toList();
        links.asSystem(
                Server.CATALOG,
                STORE,
                table.id(),
                Long.toString(
                        Math.round(shares.stream().mapToDouble(Share::rows).sum())),
                Quote.array(relation.attributes().stream()
                        .map(Relation.Attribute::name)
                        .toList()),
                Quote.array(counts));
        links.declare(Server.CATALOG, ServerEffects.WRITES);
        links.query(Server.CATALOG, SHOW, table.id());
    }

    private List<Share> shares(Relation relation, ForeignTable source, String owner) {
        List<String> servers = List.copyOf(source.tables().keySet());
        Map<String, SegmentLogins.Login> logins = SegmentLogins.read(links, owner, servers);
        List<Server> workers = SegmentLink.workersFor(links, servers);
        List<RemoteTable> tables = source.tables().values().stream()
                .map(name -> new RemoteTable(name, source.columns(relation)))
                .toList();
        List<SegmentLink> open = new ArrayList<>();
        try {
            for (int i = 0; i < servers.size(); i++) {
                SegmentLogins.Login login = Objects.requireNonNull(logins.get(servers.get(i)));
                open.add(SegmentLink.alone(links, workers.get(i), login, List.of(tables.get(i))));
            }
            return FanOut.map(
                    IntStream.range(0, servers.size()).boxed().toList(),
                    i -> {
                        try {
                            return share(open.get(i), tables.get(i));
                        } catch (SqlError e) {
                            open.forEach(link -> link.end(e));
                            throw e;
                        }
                    },
                    () -> {});
        } finally {
            open.forEach(SegmentLink::close);
        }
    }

    private static Share share(SegmentLink link, RemoteTable table) {
        double known = first(
                link,
                "SELECT CASE WHEN relkind IN ('r', 'm') THEN reltuples ELSE 0 END FROM pg_class WHERE oid = "
                        + Quote.literal(table.name()) + "::regclass");
        boolean large = known > MOST_TO_COUNT;
        double rows = large ? known : first(link, "SELECT count(*) FROM " + table.name());
        double fraction = Math.min(1, SAMPLE_ROWS / Math.max(1, rows));
        String hashes = table.columns().stream()
                .map(column -> ", hashtext(" + Quote.name(column.name()) + "::text COLLATE \"C\")")
                .collect(Collectors.joining());
        String sample = large ? " TABLESAMPLE SYSTEM (" + 100 * fraction + ")" : " WHERE random() < " + fraction;
        // For each column: its values that are not NULL, the different ones, and those seen once. Column 0 is a
        // constant.
        String counts = """
                SELECT i - 1, sum(n), count(*), count(*) FILTER (WHERE n = 1) FROM (
                    SELECT i, count(*) AS n FROM (SELECT ARRAY[0%s] AS hashes FROM %s OFFSET 0) sample, unnest(hashes) WITH ORDINALITY v (hash, i)
                    WHERE hash IS NOT NULL GROUP BY i, hash) counted
                GROUP BY i""".formatted(hashes, table.name() + sample);
        record Counts(int column, long values, long different, long once) {}
        Map<Integer, Double> distinct = new HashMap<>();
        for (Counts seen : Row.as(Counts.class, link.rows(counts))) {
            // The estimator of Haas and Stokes, which PostgreSQL uses too.
            distinct.put(
                    seen.column,
                    (double) seen.values * seen.different / (seen.values - seen.once + seen.once * fraction));
            rows = large && seen.column == 0 ? seen.values / fraction : rows;
        }
        return new Share(rows, distinct);
    }

    private static double first(SegmentLink link, String sql) {
        return Double.parseDouble(link.rows(sql).getFirst().text(0));
    }

    /** Segments are taken to have the same values, unless those grow with the rows, as keys do. */
    private static double distinct(List<Share> shares, int column) {
        var counts = shares.stream()
                .mapToDouble(share -> share.distinct.getOrDefault(column, 0.0))
                .summaryStatistics();
        return counts.getSum() > shares.stream().mapToDouble(Share::rows).sum() / 10
                ? counts.getSum()
                : counts.getMax();
    }
}
