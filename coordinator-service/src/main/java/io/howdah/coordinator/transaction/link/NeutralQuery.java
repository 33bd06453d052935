package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.model.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Asks the catalog about the schema, under settings with which what it prints means the same in every session. */
public final class NeutralQuery {
    private static final List<String> NEUTRAL = List.of(
            "SET LOCAL search_path = pg_catalog, pg_temp",
            "SET LOCAL IntervalStyle = iso_8601",
            "SET LOCAL quote_all_identifiers = off");

    private NeutralQuery() {}

    public static <R extends Record> List<R> lookUp(Links links, Class<R> type, String query, String... parameters) {
        return Row.as(type, after(links, List.of(), query, parameters));
    }

    /** For a query of one row. */
    public static Row row(Links links, String query, String... parameters) {
        return after(links, List.of(), query, parameters).getFirst();
    }

    /** Runs statements under the session's settings and then the query, and undoes them all. */
    public static List<Row> after(Links links, List<String> first, String query, String... parameters) {
        return analysing(links, () -> last(links, first, query, parameters));
    }

    /** The same with no savepoint of its own, as the last step of {@link #analysing}. */
    public static List<Row> last(Links links, List<String> first, String query, String... parameters) {
        List<Op> steps = new ArrayList<>();
        first.forEach(statement -> steps.add(Op.execute(statement)));
        NEUTRAL.forEach(statement -> steps.add(Op.execute(statement)));
        steps.add(parameters.length > 0 ? Op.prepared(query, parameters) : Op.query(query));
        return links.call(Server.CATALOG, steps).rows();
    }

    /** Has the catalog do work that is undone afterwards. With {@code row_security} off, a seal would refuse it. */
    public static <T> T analysing(Links links, Supplier<T> work) {
        return links.inspect(() -> {
            if (!links.session().hasRowSecurity()) {
                links.later(Server.CATALOG, Op.execute("SET LOCAL row_security = on"));
            }
            return work.get();
        });
    }
}
