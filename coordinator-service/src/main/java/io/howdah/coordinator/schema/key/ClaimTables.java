package io.howdah.coordinator.schema.key;

import com.google.common.collect.Lists;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.schema.constraint.Guards;
import io.howdah.coordinator.schema.ddl.Maintenance;
import io.howdah.coordinator.schema.placement.Groups;
import io.howdah.coordinator.schema.placement.HiddenSchema;
import io.howdah.coordinator.schema.placement.Placer;
import io.howdah.coordinator.schema.placement.RowMover;
import io.howdah.coordinator.schema.placement.StoredRows;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Gives each {@link GlobalIndex} its table of claims. To the rest of Howdah, that is a hashed table like any other. */
public final class ClaimTables {
    private static final String STORED = """
            SELECT c.relname FROM pg_catalog.pg_depend JOIN pg_catalog.pg_class c ON (c.tableoid, c.oid) = (classid, objid)
            WHERE refclassid = 'pg_catalog.pg_namespace'::pg_catalog.regclass AND refobjid = pg_catalog.to_regnamespace('howdah_keys')
        """;

    /** Those that a job is filling for a placement to come. */
    private static final String AHEAD = " AND c.oid IN (SELECT target FROM howdah.flow WHERE source <> target)";

    private static final String OTHERS = """
            SELECT c.relname, howdah.actor(t.relowner) FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_class t ON t.oid = pg_catalog.substring(c.relname, '^k([0-9]+)_')::oid
            WHERE c.oid IN (SELECT objid FROM pg_catalog.pg_depend WHERE refobjid = pg_catalog.to_regnamespace('howdah_keys')
                            AND refclassid = 'pg_catalog.pg_namespace'::pg_catalog.regclass) AND c.relowner <> t.relowner
            """;

    private final Transaction transaction;
    private final Links links;

    public ClaimTables(Transaction transaction) {
        this.transaction = transaction;
        this.links = transaction.links();
    }

    /** Drops those whose index has gone, and builds those that are missing. */
    public void reconcile() {
        Map<String, Long> wanted = new HashMap<>();
        links.fixedQuery(Server.CATALOG, "SELECT claims, relation FROM howdah.global_index")
                .forEach(row -> wanted.put(row.text(0), row.number(1)));
        List<String> stored = stored();
        List<String> unwanted = new ArrayList<>(
                stored.stream().filter(name -> !wanted.containsKey(name)).toList());
        if (!unwanted.isEmpty()) {
            links.fixedQuery(Server.CATALOG, STORED + AHEAD).forEach(row -> unwanted.remove(row.text(0)));
        }
        drop(unwanted);
        stored.forEach(wanted::remove);
        if (!stored.isEmpty()) {
            links.fixedQuery(Server.CATALOG, OTHERS).forEach(row -> handOver(row.text(0), row.text(1)));
        }
        for (long table : new TreeSet<>(wanted.values())) {
            GlobalIndex.of(links, table).stream()
                    .filter(index -> !index.isBuilt())
                    .forEach(this::build);
        }
    }

    /** Has the next {@link #reconcile} build these tables' claims anew, since DDL has changed their values. */
    public void discard(List<Table> tables) {
        drop(storedFor(tables));
    }

    /** Comes after these tables have been emptied. */
    public void truncate(List<Table> tables) {
        List<String> names = storedFor(tables);
        if (!names.isEmpty()) {
            everywhere(Maintenance.maintaining("TRUNCATE " + qualified(names)));
        }
    }

    private List<String> stored() {
        return Lists.transform(links.fixedQuery(Server.CATALOG, STORED), row -> row.text(0));
    }

    private List<String> storedFor(List<Table> tables) {
        return stored().stream()
                .filter(name -> tables.stream().anyMatch(table -> name.startsWith("k" + table.oid() + "_")))
                .toList();
    }

    private void drop(List<String> names) {
        if (!names.isEmpty()) {
            everywhere("DROP TABLE " + qualified(names));
        }
    }

    private static String qualified(List<String> names) {
        return String.join(", ", Lists.transform(names, name -> Quote.name(GlobalIndex.SCHEMA, name)));
    }

    private void build(GlobalIndex index) {
        Table table = new Tables(links).require(index.table());
        String lock = "LOCK " + table.name() + " IN SHARE MODE";
        links.call(Server.CATALOG, List.of(links.lock(lock)));
        transaction.fences().lockOnWorkers(List.of(lock), List.of());
        links.runAs(table.owner(), () -> build(index, table));
    }

    /** Creates the empty table for an index that will be global once its table has this placement. */
    public Table createAhead(GlobalIndex index, Table table, Placement placement) {
        return links.as(table.owner(), () -> create(index, table, placement));
    }

    private Table create(GlobalIndex index, Table table, Placement tablesPlacement) {
        HiddenSchema.KEYS.create(links);
        GlobalIndex.Home home = index.home();
        String last = index.deferrable() ? ", holders integer" : home == null ? "" : ", home " + home.type();
        everywhere(
                "CREATE TABLE %s (c0 integer, %s%s)"
                        .formatted(
                                index.claimsSql(),
                                index.list((part, column) -> column + " " + part.type() + part.collation(), ", "),
                                last),
                "CREATE UNIQUE INDEX ON %s (%s) NULLS NOT DISTINCT"
                        .formatted(
                                index.claimsSql(),
                                index.list((part, column) -> column + " " + part.operatorClass(), ", ")));
        handOver(index.claims(), table.owner());
        int shards = ((Placement.Sharded) tablesPlacement).group().shards().ranges();
        Placement.Hashed placement = new Placement.Hashed(new Groups(links).shared(KeyType.INTEGER, shards), "c0");
        new Placer(transaction).record(new Tables(links).require(index.claimsSql()), placement);
        Table claims = new Tables(links).require(index.claimsSql());
        new Guards(links, List.of(claims)).restore();
        return claims;
    }

    private void build(GlobalIndex index, Table table) {
        StoredRows.requireAllVisible(links, table);
        Table claims = create(index, table, table.placement());
        Placement.Hashed placement = (Placement.Hashed) claims.placement();
        String row = "c0, " + index.columns() + (index.deferrable() ? ", 1" : index.home() == null ? "" : ", home");
        index.asOwn(
                "could not create unique index",
                detail -> detail.replaceFirst("already exists[.]$", "is duplicated."),
                () -> new RowMover(links, claims)
                        .fill(
                                table,
                                placement,
                                rows -> "SELECT %s, pg_catalog.concat(ROW(%s)) FROM (%s) t"
                                        .formatted(KeyType.INTEGER.hashSql("c0"), row, index.claimsOf(rows, ""))));
    }

    /** Claims show values that policies and column privileges may hide, so only their table's owner may use them. */
    private void handOver(String claims, String owner) {
        HiddenSchema.KEYS.handOver(links, claims, owner);
    }

    private void everywhere(String... statements) {
        links.everywhereAsSystem(List.of(statements));
    }
}
