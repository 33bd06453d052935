package io.howdah.coordinator.cluster.inventory;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.schema.catalog.Tables;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.ShardMap;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The users' tables and their groups, as one transaction sees them on the catalog. */
public final class Inventory {
    private static final String USERS_TABLES = """
            c.relkind IN ('r', 'p') AND NOT c.relispartition AND p.kind IS DISTINCT FROM 'foreign'
              AND n.nspname !~ '^(pg_.*|information_schema|howdah|howdah_scratch)$'
            """;

    private static final String NAMED = """
             AND c.oid = coalesce(
                (SELECT storage FROM howdah.placed_view WHERE view = pg_catalog.to_regclass($1)), pg_catalog.to_regclass($1))
            """;

    private final Links links;

    public Inventory(Links links) {
        this.links = links;
    }

    /** Partitions count as part of their table. Foreign tables, which have no rows here, are left out. */
    public List<Table> tables() {
        return new Tables(links).where(USERS_TABLES + " AND n.nspname <> 'howdah_keys'");
    }

    /** @param name as SQL spells it */
    public Optional<Table> table(String name) {
        return new Tables(links).where(USERS_TABLES + NAMED, name).stream().findFirst();
    }

    public List<Group> groups() {
        return groups("true");
    }

    public Optional<Group> group(int id) {
        return groups("g.id = " + id).stream().findFirst();
    }

    /** Each table's name as SQL spells it, with its schema and no needless quotes, by OID. One with a view's rows has the view's. */
    public Map<Long, String> names(Collection<Table> tables) {
        return links.query(Server.CATALOG, """
                SELECT given, format('%I.%I', nspname, relname) FROM unnest($1::oid[]) given LEFT JOIN howdah.placed_view ON storage = given
                        JOIN pg_class c ON c.oid = coalesce(view, given) JOIN pg_namespace n ON n.oid = relnamespace
                """, Tables.ids(tables)).stream()
                .collect(Collectors.toMap(row -> row.number(0), row -> row.text(1)));
    }

    /** The hash of a value of the table's key, read as the column's type. */
    public int hashOf(Table table, String value) {
        if (!(table.placement() instanceof Placement.Hashed(ColocationGroup group, String key))) {
            throw new SqlError(
                    SqlState.WRONG_OBJECT_TYPE, "table \"" + table.label() + "\" has no distribution column");
        }
        String type = links.query(
                        Server.CATALOG,
                        "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = $1 AND attname = $2",
                        table.id(),
                        key)
                .getFirst()
                .text(0);
        String hash = group.keyType().hashSql("$1::text::" + type);
        return links.query(Server.CATALOG, "SELECT " + hash, value).getFirst().integer(0);
    }

    private List<Group> groups(String condition) {
        Map<Integer, List<Table>> members = new HashMap<>();
        for (Table table : new Tables(links).where(USERS_TABLES + " AND " + condition)) {
            if (table.placement() instanceof Placement.Sharded sharded) {
                members.computeIfAbsent(sharded.group().id(), id -> new ArrayList<>())
                        .add(table);
            }
        }
        record Stored(int id, String keyType, String owners, String isolated, boolean isDefault) {}
        return links
                .lookUp(
                        Stored.class,
                        "SELECT id, key_type, owners || isolated_owners, isolated, is_default FROM howdah.colocation_group g WHERE "
                                + condition + " ORDER BY id")
                .stream()
                .map(row -> new Group(
                        row.id,
                        new KeyType(row.keyType),
                        new ShardMap(Tables.integers(row.owners), Tables.integers(row.isolated)),
                        row.isDefault,
                        members.getOrDefault(row.id, List.of())))
                .toList();
    }
}
