package io.howdah.coordinator.schema.foreign;

import io.howdah.coordinator.cluster.membership.FanOut;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.ForeignTableReader;
import io.howdah.coordinator.schema.catalog.RelationReader;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.SegmentLink;
import io.howdah.coordinator.transaction.link.SegmentLogins;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.ForeignTable.RemoteColumn;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import io.howdah.sql.tree.Relation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tries a foreign table's segments as a query would: it logs in, checks the columns, and reads no row. */
public final class SegmentHealth {
    private SegmentHealth() {}

    /** The error of each server that a query would fail on. */
    public static Map<String, SqlError> check(Links links, Table table, List<ForeignTables.Segment> segments) {
        Tokens name = new Tokens(table.name());
        Relation relation = RelationReader.read(links, name.name(0), name.name(2), "");
        ForeignTable source = ForeignTableReader.read(links, relation);
        List<String> servers =
                segments.stream().map(ForeignTables.Segment::server).toList();
        Map<String, SegmentLogins.Login> logins =
                SegmentLogins.read(links, links.session().currentRole(), servers);
        List<Server> workers = SegmentLink.workersFor(links, servers);
        List<RemoteColumn> columns = source.columns(relation);
        String names = Quote.names(columns.stream().map(RemoteColumn::name).toList());
        Map<String, SqlError> errors = new ConcurrentHashMap<>();
        FanOut.map(
                logins.values(),
                login -> {
                    String server = login.server();
                    ForeignTables.Segment segment = segments.get(servers.indexOf(server));
                    RemoteTable there = new RemoteTable(Quote.name(segment.schemaName(), segment.tableName()), columns);
                    try (SegmentLink link =
                            SegmentLink.alone(links, workers.get(servers.indexOf(server)), login, List.of(there))) {
                        link.open("SELECT " + names + " FROM " + there.name() + " LIMIT 0", false, 1, false);
                    } catch (SqlError e) {
                        errors.put(server, e);
                    }
                    return server;
                },
                () -> {});
        links.cancellation().check();
        return errors;
    }
}
