package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.transaction.link.Links;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks relations up on the catalog, with the transaction's own changes and no cache. */
public final class Tables {
    private final Links links;

    private record Stored(
            long oid,
            String schema,
            String name,
            char kind,
            boolean temporary,
            boolean partition,
            @Nullable String placement,
            @Nullable String key,
            @Nullable String group,
            @Nullable String keyType,
            @Nullable String owners,
            @Nullable String isolated,
            String owner) {}

    public Tables(Links links) {
        this.links = links;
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

    /** The table that has a materialized view's rows, if the view is placed. */
    public Optional<Table> storageOf(Table view) {
        return view.isMaterializedView()
                ? where("c.oid = (SELECT storage FROM howdah.placed_view WHERE view = $1)", view.id()).stream()
                        .findFirst()
                : Optional.empty();
    }

    /** The relation that has the rows of the one with this name. */
    public Table requireStorage(String name) {
        Table named = require(name);
        return storageOf(named).orElse(named);
    }

    /** The table and its partitions. */
    public List<Table> tree(Table table) {
        return where("c.oid = ANY ($1::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree($1::oid)))", table.id());
    }

    /** @param condition on {@code c}, the relation's {@code pg_class} row, and {@code p}, its placement */
    public List<Table> where(String condition, @Nullable String... parameters) {
        Map<String, ColocationGroup> groups = new HashMap<>();
        return links.lookUp(Stored.class, """
            SELECT c.oid, n.nspname, c.relname, c.relkind, c.relpersistence = 't', c.relispartition,
                p.kind, p.key_name, g.id, g.key_type, g.owners || g.isolated_owners, g.isolated, howdah.actor(c.relowner)
            FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN LATERAL (SELECT * FROM howdah.placed_table WHERE relation = c.oid OFFSET 0) p ON true
            LEFT JOIN howdah.colocation_group g ON g.id = p.colocation_group
            WHERE %s ORDER BY c.oid
            """.formatted(condition), parameters).stream()
                .map(row -> new Table(
                        row.oid,
                        Quote.name(row.schema, row.name),
                        row.name,
                        row.kind,
                        row.temporary,
                        row.partition,
                        placement(
                                row.placement,
                                row.key,
                                () -> groups.computeIfAbsent(
                                        Objects.requireNonNull(row.group),
                                        id -> group(id, row.keyType, row.owners, row.isolated))),
                        row.owner))
                .toList();
    }

    /** The tables' OIDs, as an array parameter. */
    public static String ids(Collection<Table> tables) {
        return Quote.array(tables.stream().map(Table::id).toList());
    }

    /** From the columns of {@code howdah.placed_table}. */
    public static Placement placement(@Nullable String kind, @Nullable String key, Supplier<ColocationGroup> group) {
        return switch (kind) {
            case null -> new Placement.Local();
            case "foreign" -> new Placement.Foreign();
            case "reference" -> new Placement.Reference();
            // The key has no name between a statement that drops it and the check that refuses that.
            case "hashed" -> new Placement.Hashed(group.get(), Objects.requireNonNullElse(key, ""));
            default -> new Placement.Random(group.get());
        };
    }

    /** From the columns of {@code howdah.colocation_group}. */
    public static ColocationGroup group(
            @Nullable String id, @Nullable String keyType, @Nullable String owners, @Nullable String isolated) {
        return new ColocationGroup(
                Integer.parseInt(Objects.requireNonNull(id)),
                new KeyType(Objects.requireNonNull(keyType)),
                new ShardMap(integers(owners), integers(isolated)));
    }

    public static List<Integer> integers(@Nullable String array) {
        return Row.elements(array).stream().map(Integer::valueOf).toList();
    }
}
