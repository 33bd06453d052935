package io.howdah.planner.plan;

import io.howdah.model.ShardMap;
import io.howdah.sql.tree.ForeignTable.RemoteTable;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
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
     * @param sent the inputs that their SQL reads
     * @param fallback for the servers that turn out unable to run their SQL: stages that fetch their rows, and a last one in
     *     which the workers do the rest. Empty if every server can
     */
    record Segments(List<Scan> scans, @Nullable Template chosen, List<SentInput> sent, List<Stage> fallback)
            implements Sites {}

    /**
     * What one foreign server runs, and the tables that this reads there.
     *
     * @param role whose user mapping logs in
     * @param filters conditions that only save rows, by the parameter that stands for each in the query
     */
    record Scan(
            String server, String role, RemoteSql query, Map<Integer, RemoteSql> filters, List<RemoteTable> tables) {
        /** The query with all of its filters. */
        public Template sql() {
            return sql(filter -> true);
        }

        public Template sql(Predicate<RemoteSql> usable) {
            List<Template.Part> parts = new ArrayList<>();
            for (Template.Part part : query.sql().parts()) {
                RemoteSql filter = part instanceof Template.Parameter place ? filters.get(place.number()) : null;
                parts.addAll(
                        filter == null
                                ? List.of(part)
                                : (usable.test(filter) ? filter.sql() : Template.of("true")).parts());
            }
            return new Template(parts);
        }
    }

    /** @param probes queries that a server must answer as the catalog does, for the SQL to mean the same there */
    record RemoteSql(Template sql, List<Template> probes, boolean countsCharacters) {}
}
