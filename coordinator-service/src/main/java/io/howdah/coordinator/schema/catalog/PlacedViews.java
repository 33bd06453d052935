package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.tree.Relation;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The errors for reading a placed materialized view where its table would not give what PostgreSQL's own view would. */
public final class PlacedViews {
    private static final Pattern UNPOPULATED = Pattern.compile("materialized view \"(.*)\" has not been populated");

    private static final String REWRITES = """
            SELECT rewrites, relname FROM howdah.placed_view JOIN pg_catalog.pg_class ON oid = view WHERE storage = $1::oid
            """;

    private static final String MOVED = """
            SELECT FROM pg_catalog.to_regclass('howdah_views.rows_' || $1::oid) newest
            WHERE newest IS DISTINCT FROM (SELECT storage FROM howdah.placed_view WHERE view = $1::oid)
            """;

    /** PostgreSQL's error names no schema, so every view of that name must agree. */
    private static final String ONLY_SEEM_EMPTY = """
            SELECT FROM pg_catalog.pg_class WHERE relname = $1::name AND relkind = 'm' AND NOT relispopulated
            HAVING pg_catalog.bool_and(howdah.is_populated(oid))
            """;

    private PlacedViews() {}

    /**
     * PostgreSQL shows the rows of a plain REFRESH even to an older snapshot, and a table cannot. This comes once the table is
     * locked, since the statement may have waited for that refresh.
     */
    public static void requireNotRewritten(Links links, Relation storage) {
        String id = Long.toString(storage.root());
        for (Row seen : links.query(Server.CATALOG, REWRITES, id)) {
            if (links.cluster().lookUp(REWRITES, id).stream().anyMatch(newest -> newest.number(0) > seen.number(0))) {
                throw changed(seen.text(1), "refreshed");
            }
        }
    }

    /** Unlike a query, a look-up by name sees all that has committed. */
    static void requireNotMoved(Links links, String view, String name) {
        if (!links.query(Server.CATALOG, MOVED, view).isEmpty()) {
            throw changed(name, "distributed or undistributed");
        }
    }

    /** A plan that was kept from before the snapshot still names the view's table. */
    public static SqlError ifStorageIsGone(SqlError missing) {
        return missing.fields().message().contains("\"howdah_views.rows_")
                ? new SqlError(
                        SqlState.SERIALIZATION_FAILURE,
                        "a materialized view was dropped or undistributed after the transaction began")
                : missing;
    }

    private static SqlError changed(String view, String how) {
        return new SqlError(
                SqlState.SERIALIZATION_FAILURE,
                "materialized view \"" + view + "\" was " + how + " after the transaction began");
    }

    /** PostgreSQL's own view is never populated, which is not what is wrong when it says so. The transaction may have failed. */
    public static SqlError explained(Transaction transaction, SqlError error) {
        Matcher view = UNPOPULATED.matcher(error.fields().message());
        if (!error.is(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE)
                || !view.matches()
                // No other connection sees its own REFRESH ... WITH NO DATA.
                || transaction.schema().hasChanged()
                || transaction
                        .links()
                        .cluster()
                        .lookUp(ONLY_SEEM_EMPTY, view.group(1))
                        .isEmpty()) {
            return error;
        }
        return SqlError.unsupported(
                "one server cannot read materialized view \"" + view.group(1)
                        + "\" by itself, since it is distributed or replicated",
                "For a policy, a check or a rule, use a reference table, or call undistribute_table() on the view.");
    }
}
