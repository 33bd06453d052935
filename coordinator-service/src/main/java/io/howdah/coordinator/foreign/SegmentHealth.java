package io.howdah.coordinator.foreign;

import io.howdah.coordinator.catalog.ForeignTableReader;
import io.howdah.coordinator.catalog.RelationReader;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.sql.ForeignTable;
import io.howdah.coordinator.sql.ForeignTable.RemoteColumn;
import io.howdah.coordinator.sql.ForeignTable.RemoteTable;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.transaction.Links;
import io.howdah.coordinator.transaction.Logins;
import io.howdah.coordinator.transaction.Parallel;
import io.howdah.coordinator.transaction.SegmentLink;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tries a foreign table's segments as a query would: it logs in, checks the columns, and reads no row. */
public final class SegmentHealth {
    private SegmentHealth() {}

    /** The error of each server that a query would fail on. */
    public static Map<String, SqlError> check(Links links, Table table, List<ForeignTables.Segment> segments) {
        Tokens name = new Tokens(table.name());
        Relation relation = RelationReader.read(links, name.name(0), name.name(2));
        ForeignTable source = ForeignTableReader.read(links, relation);
        List<String> servers =
                segments.stream().map(ForeignTables.Segment::server).toList();
        Map<String, Logins.Login> logins = Logins.read(links, servers);
        List<Server> workers = SegmentLink.workersFor(links, servers.size());
        List<RemoteColumn> columns = source.columns(relation);
        String names = Quote.names(columns.stream().map(RemoteColumn::name).toList());
        Map<String, SqlError> errors = new ConcurrentHashMap<>();
        Parallel.map(
                logins.values(),
                login -> {
                    String server = login.server();
                    ForeignTables.Segment segment = segments.get(servers.indexOf(server));
                    RemoteTable there = new RemoteTable(Quote.name(segment.schemaName(), segment.tableName()), columns);
                    try (SegmentLink link =
                            new SegmentLink(links, workers.get(servers.indexOf(server)), login, List.of(there))) {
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
