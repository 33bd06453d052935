package io.howdah.coordinator.schema.ddl;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.key.ClaimTables;
import io.howdah.coordinator.schema.placement.HiddenSchema;
import io.howdah.coordinator.schema.transit.Ghosts;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.model.ErrorFields;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.tree.Relation;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each placed materialized view the table that has its rows, and keeps that table's owner, column names, readers and
 * indexes like the view's. To the rest of Howdah it is a table like any other, so it moves and is verified as those are.
 *
 * <p>PostgreSQL's own view cannot serve on a worker. No statement can move its rows, and a concurrent REFRESH uses temporary
 * tables, after which its transaction cannot be prepared.
 */
final class ViewTables {
    private static final String VIEWS = """
            SELECT view, v.oid IS NULL, CASE WHEN v.relowner <> s.relowner THEN pg_catalog.pg_get_userbyid(v.relowner) END
            FROM howdah.placed_view
            LEFT JOIN pg_catalog.pg_class v ON v.oid = view LEFT JOIN pg_catalog.pg_class s ON s.oid = storage
            WHERE v.oid IS NULL OR v.relowner <> s.relowner ORDER BY view
            """;

    /**
     * Any role can name the table. So one that may read only some columns, or is not itself given the use of the view's schema,
     * has no right to read it, and borrows the owner's as for a view.
     */
    private static final String CHANGES = """
            WITH granted AS (
                SELECT storage, c.oid = view AS wanted, privilege_type,
                    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee
                FROM howdah.placed_view JOIN pg_class c ON c.oid IN (view, storage), aclexplode(relacl) acl
                WHERE grantee <> relowner AND privilege_type IN ('SELECT', 'MAINTAIN')
                  AND (c.oid = storage OR privilege_type = 'MAINTAIN' OR grantee IN (SELECT nspowner FROM pg_namespace WHERE oid = relnamespace)
                       OR EXISTS (SELECT FROM pg_namespace n, aclexplode(nspacl) usage
                                  WHERE n.oid = relnamespace AND usage.privilege_type = 'USAGE' AND usage.grantee IN (0, acl.grantee))))
            SELECT format(CASE WHEN bool_and(wanted) THEN 'GRANT %s ON %s TO %s' ELSE 'REVOKE %s ON %s FROM %s' END,
                privilege_type, storage::regclass, grantee)
            FROM granted GROUP BY storage, privilege_type, grantee HAVING bool_and(wanted) = bool_or(wanted)
            UNION ALL
            SELECT format('ALTER TABLE %s RENAME %I TO %I', storage::regclass, s.attname, v.attname)
            FROM howdah.placed_view JOIN pg_attribute v ON v.attrelid = view
            JOIN pg_attribute s ON (s.attrelid, s.attnum) = (storage, v.attnum) WHERE s.attname <> v.attname
            UNION ALL
            SELECT format('DROP INDEX %s', twin.oid::regclass)
            FROM howdah.placed_view JOIN pg_index ON indrelid = storage JOIN pg_class twin ON twin.oid = indexrelid
            WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = view AND 'index_' || indexrelid = twin.relname)
            """;

    private static final String MISSING_INDEXES = """
            SELECT view, format('CREATE %sINDEX index_%s ON %s', uniqueness, indexrelid, storage::regclass) || substr(
                pg_get_indexdef(indexrelid), 1 + length(format('CREATE %sINDEX %I ON %s', uniqueness, relname, view::regclass)))
            FROM howdah.placed_view JOIN pg_index ON indrelid = view JOIN pg_class c ON c.oid = indexrelid,
                concat(CASE WHEN indisunique THEN 'UNIQUE ' END) uniqueness
            WHERE indisvalid AND NOT EXISTS (
                SELECT FROM pg_index twin JOIN pg_class t ON t.oid = twin.indexrelid
                WHERE twin.indrelid = storage AND t.relname = 'index_' || c.oid)
            ORDER BY indexrelid
            """;

    private static final String NAMES = """
            SELECT c.oid, relname FROM pg_catalog.pg_class c
            WHERE c.oid = $1::oid OR c.oid IN (SELECT indexrelid FROM pg_catalog.pg_index WHERE indrelid = $1::oid)
            """;

    private static final Pattern HIDDEN_NAME = Pattern.compile("\\b(?:rows|index)_([0-9]+)\\b");

    private final Transaction transaction;
    private final Links links;
    private final Tables tables;

    ViewTables(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
        this.tables = new Tables(links);
    }

    /** Returns an empty local table. The next {@link #reconcile} gives it its indexes. */
    Table create(Table view, boolean populated) {
        HiddenSchema.VIEWS.create(links);
        links.everywhereAsSystem(List.of("CREATE TABLE " + nameFor(view.oid()) + " (LIKE " + view.name() + ")"));
        HiddenSchema.VIEWS.handOver(links, labelFor(view.oid()), view.owner());
        Table storage = tables.require(nameFor(view.oid()));
        links.asSystem(
                Server.CATALOG,
                "INSERT INTO howdah.placed_view VALUES ($1::oid, $2::oid, $3::boolean)",
                view.id(),
                storage.id(),
                Boolean.toString(populated));
        new Guards(links, List.of(storage)).restore();
        return storage;
    }

    /** DROP OWNED may have dropped the table already. */
    void drop(long view) {
        links.everywhereAsSystem(List.of("DROP TABLE IF EXISTS " + nameFor(view)));
        links.asSystem(Server.CATALOG, "DELETE FROM howdah.placed_view WHERE view = $1::oid", Long.toString(view));
    }

    /** Comes after DDL. */
    void reconcile() {
        if (links.fixedQuery(Server.CATALOG, "SELECT FROM howdah.placed_view LIMIT 1")
                .isEmpty()) {
            return;
        }
        record Changed(long view, boolean gone, @Nullable String owner) {}
        for (Changed row : links.lookUp(Changed.class, VIEWS)) {
            if (row.gone) {
                drop(row.view);
            } else if (row.owner != null) {
                HiddenSchema.VIEWS.handOver(links, labelFor(row.view), row.owner);
            }
        }
        List<String> changes = Lists.transform(NeutralQuery.after(links, List.of(), CHANGES), row -> row.text(0));
        if (!changes.isEmpty()) {
            links.everywhereAsSystem(changes);
        }
        NeutralQuery.after(links, List.of(), MISSING_INDEXES)
                .forEach(row -> createIndex(tables.require(row.number(0)), row.text(1)));
    }

    /** The owner builds it, since it may call the users' functions. */
    private void createIndex(Table view, String statement) {
        Table storage = tables.storageOf(view).orElseThrow();
        Ghosts.clear(links, List.of(storage));
        HiddenSchema.VIEWS.opening(
                links,
                view.owner(),
                () -> inViewsWords(view, () -> {
                    links.runAs(view.owner(), () -> {
                        links.execute(Server.CATALOG, statement);
                        links.callAll(links.workers(), worker -> List.of(Op.execute(statement)));
                    });
                    new ClaimTables(transaction).reconcile();
                    return true;
                }));
    }

    /** Has the work's errors name the view and its indexes. */
    <T> T inViewsWords(Table view, Supplier<T> work) {
        Map<String, String> names = links.query(Server.CATALOG, NAMES, view.id()).stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1)));
        try {
            return work.get();
        } catch (SqlError e) {
            UnaryOperator<String> own = text -> HIDDEN_NAME
                    .matcher(text)
                    .replaceAll(name -> Matcher.quoteReplacement(names.getOrDefault(name.group(1), name.group())));
            ErrorFields given = e.fields();
            throw new SqlError(new ErrorFields(
                    given.sqlState(),
                    own.apply(given.message()),
                    given.detail(),
                    own.apply(given.hint()),
                    0,
                    own.apply(given.constraint()),
                    own.apply(given.table()),
                    given.column(),
                    given.context(),
                    given.node(),
                    given.further()));
        }
    }

    static String nameFor(long view) {
        return Quote.name(Relation.VIEWS_SCHEMA, labelFor(view));
    }

    private static String labelFor(long view) {
        return "rows_" + view;
    }
}
