package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.ddl.NewRelation.Column;
import io.howdah.coordinator.schema.ddl.SchemaStatements.Queries;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TypedValues;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Creates and refreshes materialized views. A local one has its rows on the catalog, and a placed one in {@link ViewTables}.
 *
 * <p>Only a view's own query can fill it, and the catalog cannot run a query over distributed tables. So the query gets
 * a second branch, which reads a temporary table. To refresh, the planner fills that table, and PostgreSQL does the
 * rest, CONCURRENTLY too. The first branch keeps the view's dependencies, and serves a REFRESH inside a function.
 */
final class MaterializedViews {
    static final String FEED = "pg_temp.howdah_feed";
    private final Transaction transaction;
    private final Links links;
    private final Queries planned;

    MaterializedViews(Transaction transaction, Queries planned) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.planned = planned;
    }

    static boolean isPopulated(Links links, Table view) {
        return !new Tables(links)
                .where("c.oid = $1 AND (c.relispopulated OR howdah.is_populated(c.oid))", view.id())
                .isEmpty();
    }

    Result create(Tokens written) {
        DistributedClause clause = DistributedClause.of(written);
        Tokens statement = clause.rest();
        NewRelation relation = new NewRelation(statement);
        boolean existed = relation.find(links).isPresent();
        // As it is written, it gives PostgreSQL's own errors, and the columns.
        links.execute(Server.CATALOG, relation.hasQuery() ? relation.withNoData() : statement.sql());
        if (existed) {
            return Result.none();
        }
        Table plain = relation.find(links).orElseThrow();
        List<Column> columns = NewRelation.columns(links, plain);
        if (columns.isEmpty()) {
            throw SqlError.unsupported("a materialized view must have a column", "Select one.");
        }
        links.execute(Server.CATALOG, "DROP MATERIALIZED VIEW " + plain.name());
        // OFFSET keeps the query from being planned when its branch is ruled out.
        String query = """
            SELECT * FROM (SELECT * FROM (%s
            ) howdah_query (%s) OFFSET 0) howdah_own WHERE NOT howdah.is_fed()
            UNION ALL SELECT * FROM howdah.fed_rows() howdah_fed (%s) WHERE howdah.is_fed()""".formatted(
                        relation.query(),
                        columns.stream().map(Column::name).collect(Collectors.joining(", ")),
                        columns.stream()
                                .map(column -> column.name() + " " + column.type() + column.collation())
                                .collect(Collectors.joining(", ")));
        String create = relation.head() + " " + query + " WITH NO DATA";
        SchemaChange change = new SchemaChange(transaction, new Tokens(relation.head()));
        links.execute(Server.CATALOG, create);
        change.finish(List.of(create));
        Table view = relation.find(links).orElseThrow();
        clause.distribution().ifPresent(wanted -> new ViewPlacer(transaction).distribute(view, wanted));
        if (!relation.withData()) {
            return Result.none();
        }
        String own = ownQuery(view).orElseThrow();
        return Result.count(placed(view)
                .map(refresh -> refresh.exclusively(own))
                .orElseGet(() -> feed(view, own, "REFRESH MATERIALIZED VIEW " + view.name())));
    }

    void refresh(Tokens statement) {
        links.characteristics().requireWritable("REFRESH MATERIALIZED VIEW");
        String name = Syntax.name(statement, Syntax.after(statement, 3, "concurrently"));
        Optional<Table> view = name.isEmpty()
                ? Optional.empty()
                : new Tables(links).named(name).filter(Table::isMaterializedView);
        if (view.isEmpty()) {
            links.execute(Server.CATALOG, statement.sql());
            return;
        }
        Table found = view.orElseThrow();
        placed(found).ifPresentOrElse(refresh -> refreshPlaced(found, refresh, statement), () -> {
            refreshLocal(found, statement);
            requireStillLocal(found);
        });
    }

    private Optional<PlacedRefresh> placed(Table view) {
        return new Tables(links).storageOf(view).map(storage -> new PlacedRefresh(transaction, planned, view, storage));
    }

    private void refreshPlaced(Table view, PlacedRefresh refresh, Tokens statement) {
        links.call(Server.CATALOG, List.of(Op.describe(statement.sql(), List.of())));
        requireMaintainer(view);
        String query = statement.contains("no", "data")
                ? null
                : ownQuery(view).orElseGet(() -> definition(view).sql().replaceFirst(";$", ""));
        if (statement.is(3, "concurrently")) {
            refresh.concurrently(query);
        } else {
            refresh.exclusively(query);
        }
    }

    /** Comes once the view is locked. Unlike a query, a look-up by name sees all that has committed. */
    private void requireStillLocal(Table view) {
        if (links.query(Server.CATALOG, "SELECT pg_catalog.to_regclass($1) IS NOT NULL", ViewTables.nameFor(view.oid()))
                .getFirst()
                .flag(0)) {
            throw new SqlError(
                    SqlState.SERIALIZATION_FAILURE,
                    "materialized view \"" + view.label() + "\" was distributed meanwhile");
        }
    }

    private void refreshLocal(Table view, Tokens statement) {
        Optional<String> query = statement.contains("no", "data") ? Optional.empty() : ownQuery(view);
        if (query.isEmpty()) {
            links.execute(Server.CATALOG, statement.sql());
            return;
        }
        // Refreshes take turns before they read, so that the last to commit has the newest rows.
        links.query(
                Server.CATALOG,
                "SELECT pg_advisory_xact_lock(hashtext('howdah.refresh'), $1::oid::integer)",
                view.id());
        feed(view, query.orElseThrow(), statement.sql());
    }

    private void requireMaintainer(Table view) {
        if (!links.query(Server.CATALOG, "SELECT has_table_privilege($1::oid, 'MAINTAIN')", view.id())
                .getFirst()
                .flag(0)) {
            throw new SqlError(
                    SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for materialized view " + view.label());
        }
    }

    /** As in PostgreSQL, the query runs as the view's owner. */
    private long feed(Table view, String query, String refresh) {
        requireMaintainer(view);
        return links.as(view.owner(), () -> feedAsOwner(view, query, refresh));
    }

    private long feedAsOwner(Table view, String query, String refresh) {
        // It gets its name only when it is full, since the query may call a function that refreshes another view.
        links.execute(Server.CATALOG, "CREATE TEMP TABLE howdah_filling (LIKE " + view.name() + ")");
        TemporaryObjects.changed(transaction);
        long count;
        try {
            count = planned.run(NewRelation.insert("pg_temp.howdah_filling", query), TypedValues.NONE);
        } catch (SqlError e) {
            throw e.withPosition(0);
        }
        links.execute(
                Server.CATALOG,
                "ALTER TABLE pg_temp.howdah_filling RENAME TO howdah_feed",
                refresh,
                "DROP TABLE " + FEED);
        TemporaryObjects.changed(transaction);
        return count;
    }

    private Tokens definition(Table view) {
        return new Tokens(links.query(Server.CATALOG, "SELECT pg_get_viewdef($1::oid)", view.id())
                .getFirst()
                .text(0));
    }

    /** The user's query, as PostgreSQL prints it now. A view that a DO block made has no second branch. */
    private Optional<String> ownQuery(Table view) {
        Tokens definition = definition(view);
        int outer = definition.find(0, definition.size(), "from") + 1;
        int inner = definition.find(outer + 1, definition.size(), "from") + 1;
        return definition.contains("howdah_own") && definition.is(inner, "(")
                ? Optional.of(definition.text(inner + 1, definition.skip(inner) - 1))
                : Optional.empty();
    }
}
