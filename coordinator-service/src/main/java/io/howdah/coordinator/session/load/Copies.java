package io.howdah.coordinator.session.load;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadBatch;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One load's COPY on each server that gets rows. Each lasts for the whole load, because a foreign key is checked at
 * its end, and a row may refer to a later one.
 */
public final class Copies implements AutoCloseable {
    private final Links links;
    private final String sql;
    private final LoadBatch opening;
    private final BiFunction<Long, SqlError, LineError> placer;
    private final Map<Integer, Copy> byServer = new HashMap<>();

    /**
     * @param opening what each server gets before its rows
     * @param placer gets a server's error, and the line of the user's file that it is at
     */
    public Copies(Links links, String sql, LoadBatch opening, BiFunction<Long, SqlError, LineError> placer) {
        this.links = links;
        this.sql = sql;
        this.opening = opening;
        this.placer = placer;
    }

    Copy to(int serverId) {
        Copy copy = byServer.get(serverId);
        if (copy == null) {
            Server server = new Server(serverId);
            copy = new Copy(links, server, sql, placer);
            byServer.put(serverId, copy);
            if (opening.count() > 0) {
                copy.addAll(opening);
            }
        }
        return copy;
    }

    void flush() {
        byServer.values().forEach(Copy::flush);
    }

    /** Has the servers read what they have been given, in case one finds a fault that comes before this one. */
    public RuntimeException firstFault(LineError known) {
        return Objects.requireNonNull(end(known));
    }

    private @Nullable RuntimeException end(@Nullable LineError known) {
        byServer.values().forEach(Copy::end);
        return Stream.concat(
                        byServer.values().stream().flatMap(copy -> Stream.ofNullable(copy.await())),
                        Stream.ofNullable(known))
                .min(Comparator.comparingLong(error -> error instanceof LineError at ? at.line() : Long.MAX_VALUE))
                .orElse(null);
    }

    /** Returns how many rows were stored, or throws the error that is first in the file. */
    public long finish() {
        RuntimeException first = end(null);
        if (first != null) {
            throw first;
        }
        return byServer.values().stream().mapToLong(Copy::stored).sum();
    }

    /** Leaves no thread behind. Rolling back ends a COPY that is still open. */
    @Override
    public void close() {
        byServer.values().forEach(Copy::abandon);
        byServer.values().forEach(Copy::close);
    }
}
