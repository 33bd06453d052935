package io.howdah.coordinator.relocation;

import io.howdah.coordinator.cluster.Server;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.model.Placement;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.ShardMap;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks relations up on the catalog, with the transaction's own changes and no cache. */
public final class Tables {
    private final Transaction transaction;

    public Tables(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Resolves a name as SQL spells it, by the search path. */
    public Optional<Table> named(String name) {
        return where("c.oid = pg_catalog.to_regclass($1)", name).stream().findFirst();
    }

    public Table require(String name) {
        return where("c.oid = $1::pg_catalog.regclass", name).getFirst();
    }

    public Table require(long oid) {
        return where("c.oid = $1", Long.toString(oid)).stream()
                .findFirst()
                .orElseThrow(
                        () -> new SqlError(SqlState.UNDEFINED_TABLE, "relation with OID " + oid + " does not exist"));
    }

    /** The table and its partitions. */
    public List<Table> tree(Table table) {
        return where("c.oid = ANY ($1::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree($1::oid)))", table.id());
    }

    /** @param condition on {@code c}, the relation's {@code pg_class} row, and {@code p}, its placement */
    public List<Table> where(String condition, @Nullable String... parameters) {
        Map<Integer, ColocationGroup> groups = new HashMap<>();
        return transaction.query(Server.CATALOG, """
            SELECT c.oid, n.nspname, c.relname, c.relkind, c.relpersistence = 't', c.relispartition,
                p.kind, p.key_name, g.id, g.key_type, g.owners
            FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = c.oid OFFSET 0) p ON true
            LEFT JOIN howdah.colocation_group g ON g.id = p.colocation_group
            WHERE %s ORDER BY c.oid
            """.formatted(condition), parameters).stream()
                .map(row -> new Table(
                        row.number(0),
                        Quote.name(row.text(1), row.text(2)),
                        row.text(2),
                        row.text(3).charAt(0),
                        row.flag(4),
                        row.flag(5),
                        placement(row, groups)))
                .toList();
    }

    /** The tables' OIDs, as an array parameter. */
    public static String ids(Collection<Table> tables) {
        return Quote.array(tables.stream().map(Table::id).toList());
    }

    private static Placement placement(Row row, Map<Integer, ColocationGroup> groups) {
        String kind = row.nullable(6);
        if (kind == null) {
            return new Placement.Local();
        }
        if (kind.equals("foreign")) {
            return new Placement.Foreign();
        }
        if (kind.equals("reference")) {
            return new Placement.Reference();
        }
        ColocationGroup group = groups.computeIfAbsent(
                row.integer(8),
                id -> new ColocationGroup(
                        id,
                        new KeyType(row.text(9)),
                        new ShardMap(row.list(10).stream().map(Integer::valueOf).toList())));
        // The key has no name between a statement that drops it and the check that refuses that.
        return kind.equals("hashed")
                ? new Placement.Hashed(group, Objects.requireNonNullElse(row.nullable(7), ""))
                : new Placement.Random(group);
    }
}
