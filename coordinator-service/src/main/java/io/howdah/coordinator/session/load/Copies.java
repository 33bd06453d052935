package io.howdah.coordinator.session.load;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.session.load.read.LoadColumn;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.Quote;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One load's COPY on each server that gets rows. Each lasts for the whole load, because a foreign key is checked at
 * its end, and a row may refer to a later one.
 */
final class Copies implements AutoCloseable {
    private static final String NOTICE_LEVEL = "client_min_messages";

    private final Links links;
    private final String sql;
    private final List<LoadColumn> columns;
    private final Map<Integer, Copy> byServer = new HashMap<>();

    Copies(Links links, String table, List<LoadColumn> columns) {
        this.links = links;
        this.columns = columns;
        this.sql = "COPY " + table + " ("
                + Quote.names(columns.stream().map(LoadColumn::name).toList()) + ") FROM STDIN (DEFAULT "
                + Quote.literal(LoadBatch.DEFAULT) + ")";
    }

    Copy to(int serverId) {
        Copy copy = byServer.get(serverId);
        if (copy == null) {
            Server server = new Server(serverId);
            // A trigger's notices would fill the socket while the driver is writing, and stop both sides for good.
            links.later(server, sendNoticesFrom("error"));
            copy = new Copy(links, server, sql, columns);
            byServer.put(serverId, copy);
        }
        return copy;
    }

    /** Returns how many rows were stored, or throws the error that is first in the file. */
    long finish() {
        byServer.values().forEach(Copy::end);
        RuntimeException first = byServer.values().stream()
                .flatMap(copy -> Stream.ofNullable(copy.await()))
                .min(Comparator.comparingLong(error -> error instanceof LineError at ? at.line() : Long.MAX_VALUE))
                .orElse(null);
        if (first != null) {
            throw first;
        }
        Op restore = sendNoticesFrom(links.session().settings().getOrDefault(NOTICE_LEVEL, "notice"));
        byServer.keySet().forEach(id -> links.later(new Server(id), restore));
        return byServer.values().stream().mapToLong(Copy::stored).sum();
    }

    private static Op sendNoticesFrom(String level) {
        return Op.execute("SET LOCAL " + NOTICE_LEVEL + " = " + Quote.literal(level));
    }

    /** Leaves no thread behind. Rolling back ends a COPY that is still open. */
    @Override
    public void close() {
        byServer.values().forEach(Copy::abandon);
        byServer.values().forEach(Copy::close);
    }
}
