package io.howdah.planner.plan;

import io.howdah.model.ShardMap;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import io.howdah.sql.tree.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The servers that a stage runs on. */
public sealed interface Sites {
    record Catalog() implements Sites {}

    record Workers(List<Integer> ids) implements Sites {}

    /** The workers that own these keys, and at least one. */
    record Owners(List<RoutingKeys> keys) implements Sites {}

    /** The servers that got any rows of an input. */
    record Receivers(int input) implements Sites {}

    /** Several tasks on each worker, each over one of the ranges of shards that the given parameter lists. */
    record Shards(ShardMap map, int parameter) implements Sites {}

    /**
     * Foreign servers, each read by some worker. The stage's own SQL is only the first of theirs.
     *
     * @param chosen a query for the names of those that may have rows; null if all may
     */
    record Segments(List<Scan> scans, @Nullable Template chosen) implements Sites {}

    /**
     * What one foreign server runs, and the tables that this reads there.
     *
     * @param role whose user mapping logs in
     */
    record Scan(String server, String role, Template sql, List<RemoteTable> tables, boolean countsCharacters) {}
}
