package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.placement.Distribution;
import io.howdah.coordinator.schema.placement.Placer;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;

/** Gives a materialized view a placement, or makes it local again. It keeps the rows that it has, and is not refreshed. */
public final class ViewPlacer {
    private static final String CAN_BE_FED = """
            SELECT FROM pg_catalog.pg_depend JOIN pg_catalog.pg_rewrite r ON (r.tableoid, r.oid) = (classid, objid)
            WHERE ev_class = $1::oid AND refclassid = 'pg_catalog.pg_proc'::pg_catalog.regclass
              AND refobjid = 'howdah.fed_rows'::pg_catalog.regproc
            """;

    private final Transaction transaction;
    private final Links links;
    private final Tables tables;
    private final ViewTables storages;

    public ViewPlacer(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.tables = new Tables(links);
        this.storages = new ViewTables(transaction);
    }

    public void distribute(Table named, Distribution distribution) {
        Table view = lock(named);
        Table storage = tables.storageOf(view).orElseGet(() -> takeRowsOut(view));
        storages.inViewsWords(view, () -> {
            new Placer(transaction).distribute(storage, distribution);
            return true;
        });
    }

    private Table takeRowsOut(Table view) {
        boolean populated = MaterializedViews.isPopulated(links, view);
        if (links.characteristics().isolation().keepsSnapshot()) {
            StoredRows.requireAllVisible(links, view);
        }
        Table storage = storages.create(view, populated);
        // An old snapshot may not show that the view has been refreshed, so this comes either way.
        String empty = "REFRESH MATERIALIZED VIEW " + view.name() + " WITH NO DATA";
        links.runAs(view.owner(), () -> {
            if (populated) {
                links.execute(Server.CATALOG, "INSERT INTO " + storage.name() + " TABLE " + view.name());
            }
            links.execute(Server.CATALOG, empty);
        });
        return storage;
    }

    public void undistribute(Table named) {
        Table view = lock(named);
        Table storage = tables.storageOf(view)
                .orElseThrow(() -> new SqlError(
                        SqlState.INVALID_TABLE_DEFINITION,
                        "materialized view \"" + view.label() + "\" is not distributed"));
        if (!storage.isLocal()) {
            new Placer(transaction).undistribute(storage);
        }
        if (MaterializedViews.isPopulated(links, view)) {
            if (links.query(Server.CATALOG, CAN_BE_FED, view.id()).isEmpty()) {
                // Only its query could fill it, so its rows stay in their table, which is local now.
                return;
            }
            links.runAs(
                    view.owner(),
                    () -> links.execute(
                            Server.CATALOG,
                            "CREATE TABLE " + MaterializedViews.FEED + " AS TABLE " + storage.name(),
                            "REFRESH MATERIALIZED VIEW " + view.name(),
                            "DROP TABLE " + MaterializedViews.FEED));
            TemporaryObjects.changed(transaction);
        }
        storages.drop(view.oid());
        new Reconciler(transaction).reconcile(List.of());
    }

    /** LOCK does not take a materialized view. This locks it as a side effect, and fails for any role but its owner. */
    private Table lock(Table view) {
        links.declare(Server.CATALOG, ServerEffects.WRITES);
        links.execute(Server.CATALOG, "ALTER MATERIALIZED VIEW " + view.name() + " RESET (user_catalog_table)");
        transaction.schema().change();
        return tables.require(view.oid());
    }
}
