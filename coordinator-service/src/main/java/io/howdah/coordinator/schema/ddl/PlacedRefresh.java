package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.routine.RoutineFacts;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.ddl.SchemaStatements.Queries;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refreshes a placed materialized view, with a DELETE and an INSERT of its query. So its rows travel no further than any
 * INSERT's would. TRUNCATE would show an older snapshot an empty view.
 */
final class PlacedRefresh {
    private static final String CARDINALITY_VIOLATION = "21000";

    private static final String ROW_KEYS = """
            SELECT FROM pg_catalog.pg_index
            WHERE indrelid = $1::oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
            """;

    private static final String USED = """
            SELECT array_remove(array_agg(%s), NULL),
                array_agg(refobjid) FILTER (WHERE refclassid = 'pg_class'::regclass AND refobjid <> ev_class)
            FROM pg_catalog.pg_depend JOIN pg_catalog.pg_rewrite r ON (r.tableoid, r.oid) = (classid, objid) WHERE ev_class = $1::oid
            """.formatted(RoutineFacts.FUNCTION_USED);

    private final Transaction transaction;
    private final Links links;
    private final Queries planned;
    private final Table view;
    private final Table storage;

    PlacedRefresh(Transaction transaction, Queries planned, Table view, Table storage) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.planned = planned;
        this.view = view;
        this.storage = storage;
    }

    /**
     * Keeps readers out, as PostgreSQL does. Returns how many rows the view then has.
     *
     * @param query null for WITH NO DATA
     */
    long exclusively(@Nullable String query) {
        transaction.fences().givingWay(() -> {
            WorkerLocks locks = new WorkerLocks(transaction, List.of(view.label()));
            links.execute(Server.CATALOG, "REFRESH MATERIALIZED VIEW " + view.name() + " WITH NO DATA");
            locks.takeAsOnCatalog();
            return true;
        });
        return replace(query, true);
    }

    void concurrently(@Nullable String query) {
        // Every write of the table locks it on the catalog first.
        links.call(Server.CATALOG, List.of(links.lock("LOCK " + storage.name() + " IN EXCLUSIVE MODE")));
        if (!MaterializedViews.isPopulated(links, view)) {
            throw new SqlError(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "CONCURRENTLY cannot be used when the materialized view is not populated");
        }
        if (query == null) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "CONCURRENTLY and WITH NO DATA options cannot be used together");
        }
        if (links.query(Server.CATALOG, ROW_KEYS, view.id()).isEmpty()) {
            throw new SqlError(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "cannot refresh materialized view \"" + view.label() + "\" concurrently")
                    .withHint(
                            "Create a unique index with no WHERE clause on one or more columns of the materialized view.");
        }
        try {
            transaction.attempt(() -> replace(query, false));
        } catch (SqlError e) {
            throw e.is(SqlState.UNIQUE_VIOLATION) && links.as(view.owner(), () -> repeatsARow(query))
                    ? new SqlError(
                            CARDINALITY_VIOLATION,
                            "new data for materialized view \"" + view.label()
                                    + "\" contains duplicate rows without any null columns")
                    : e;
        }
    }

    private long replace(@Nullable String query, boolean exclusive) {
        boolean populated = query != null;
        boolean wasPopulated = MaterializedViews.isPopulated(links, view);
        // With a snapshot from before another refresh, this fails. The DELETE would leave that one's rows.
        links.asSystem(
                Server.CATALOG,
                "UPDATE howdah.placed_view SET rewrites = rewrites + $2::bigint WHERE view = $1::oid",
                view.id(),
                exclusive ? "1" : "0");
        long count = new ViewTables(transaction)
                .inViewsWords(view, () -> links.as(view.owner(), () -> query == null ? empty() : fill(query)));
        if (populated != wasPopulated) {
            transaction.schema().change();
            links.asSystem(
                    Server.CATALOG,
                    "UPDATE howdah.placed_view SET populated = $2::boolean WHERE view = $1::oid",
                    view.id(),
                    Boolean.toString(populated));
        }
        return count;
    }

    private long empty() {
        run("DELETE FROM " + storage.name());
        return 0;
    }

    private long fill(String query) {
        if (!mayReadItself()) {
            empty();
            // As a subquery, its ORDER BY gathers no rows.
            return run("INSERT INTO " + storage.name() + " SELECT * FROM (" + query + "\n) howdah_query");
        }
        String fresh = "pg_temp.howdah_fresh_" + view.oid();
        links.execute(Server.CATALOG, "CREATE TABLE " + fresh + " (LIKE " + storage.name() + ")");
        TemporaryObjects.changed(transaction);
        run(NewRelation.insert(fresh, query));
        empty();
        long count = run("INSERT INTO " + storage.name() + " TABLE " + fresh);
        links.execute(Server.CATALOG, "DROP TABLE " + fresh);
        TemporaryObjects.changed(transaction);
        return count;
    }

    /** A function in the query must find the view's old rows. */
    private boolean mayReadItself() {
        Row used = links.query(Server.CATALOG, USED, view.id()).getFirst();
        return new RoutineFacts(links).reach(used.list(0), used.list(1)).includes(view.oid(), false);
    }

    private boolean repeatsARow(String query) {
        return run("""
                SELECT 1 FROM (%s
                ) howdah_query WHERE howdah_query IS NOT NULL GROUP BY howdah_query::pg_catalog.text HAVING pg_catalog.count(*) > 1 LIMIT 1
                """.formatted(query)) > 0;
    }

    private long run(String sql) {
        return planned.run(sql, TypedValues.NONE);
    }
}
