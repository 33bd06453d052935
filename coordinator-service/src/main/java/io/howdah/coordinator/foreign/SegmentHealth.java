package io.howdah.coordinator.foreign;

import io.howdah.coordinator.catalog.ForeignTableReader;
import io.howdah.coordinator.catalog.RelationReader;
import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.relocation.Table;
import io.howdah.coordinator.segment.Logins;
import io.howdah.coordinator.segment.SegmentLink;
import io.howdah.coordinator.sql.ForeignTable;
import io.howdah.coordinator.sql.Relation;
import io.howdah.coordinator.transaction.Parallel;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.rpc.SegmentColumn;
import io.howdah.rpc.SegmentCommand;
import io.howdah.rpc.SegmentLogin;
import io.howdah.rpc.SegmentTable;
import io.howdah.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tries a foreign table's segments as a query would: it logs in, checks the columns, and reads no row. */
public final class SegmentHealth {
    private SegmentHealth() {}

    /** The error of each server that a query would fail on. */
    public static Map<String, SqlError> check(
            Transaction transaction, Table table, List<ForeignTables.Segment> segments) {
        Tokens name = new Tokens(table.name());
        Relation relation = RelationReader.read(transaction, name.name(0), name.name(2));
        ForeignTable source = ForeignTableReader.read(transaction, relation);
        List<String> servers =
                segments.stream().map(ForeignTables.Segment::server).toList();
        Map<String, SegmentLogin> logins = Logins.read(transaction, servers);
        List<Server> workers = SegmentLink.workersFor(transaction, servers.size());
        List<SegmentColumn> columns = source.columns(relation);
        String names = Quote.names(columns.stream().map(SegmentColumn::getName).toList());
        Map<String, SqlError> errors = new ConcurrentHashMap<>();
        Parallel.map(
                logins.values(),
                login -> {
                    String server = login.getServer();
                    ForeignTables.Segment segment = segments.get(servers.indexOf(server));
                    SegmentTable there = SegmentTable.newBuilder()
                            .setName(Quote.name(segment.schemaName(), segment.tableName()))
                            .addAllColumns(columns)
                            .build();
                    try (SegmentLink link =
                            new SegmentLink(transaction, workers.get(servers.indexOf(server)), login, List.of(there))) {
                        link.call(SegmentCommand.newBuilder()
                                .setQuery("SELECT " + names + " FROM " + there.getName() + " LIMIT 0")
                                .setBatchBytes(1)
                                .build());
                    } catch (SqlError e) {
                        errors.put(server, e);
                    }
                    return server;
                },
                () -> {});
        transaction.cancellation().check();
        return errors;
    }
}
