package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.KeyType;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;

/** Which columns can be distribution keys: those whose equal values have one hash, and the same one on every server. */
public final class KeyColumns {
    /** Arrays and rows may hold enums, which hash by OID. The same goes for the types that only resemble {@code oid}. */
    private static final String COLUMNS = """
            SELECT attname, CASE WHEN n.nspname = 'pg_catalog' THEN format_type(t.oid, -1) ELSE format('%I.%I', n.nspname, typname) END,
                typtype = 'e',
                typtype = 'e' OR typtype = 'b' AND (t.oid IN ('varchar'::regtype, 'cidr'::regtype) OR EXISTS (
                    SELECT FROM pg_opclass JOIN pg_am am ON am.oid = opcmethod
                    WHERE amname = 'hash' AND opcdefault AND opcintype = t.oid)),
                (SELECT collisdeterministic FROM pg_collation WHERE oid = attcollation) IS NOT FALSE
            FROM pg_attribute JOIN pg_type t ON t.oid = pg_basetype(atttypid) JOIN pg_namespace n ON n.oid = typnamespace
            WHERE attrelid = $1 AND attnum > 0
            """;

    /** A unique index that lacks the key costs a second worker, so those count first, and then the primary key. */
    private static final String LIKELIEST_FIRST = """
            AND attgenerated = ''
            ORDER BY (SELECT count(*) FROM pg_index
                      WHERE indrelid = attrelid AND (indisunique OR indisexclusion) AND attnum <> ALL (indkey[:indnkeyatts - 1])),
                (SELECT array_position(conkey, attnum) FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p'), attnum
            """;

    private record Stored(String name, String type, boolean isEnum, boolean hashable, boolean deterministic) {}

    private KeyColumns() {}

    /** The columns that can be the table's key, the likeliest first. */
    public static List<String> candidates(Links links, Table table) {
        return links.lookUp(Stored.class, COLUMNS + LIKELIEST_FIRST, table.id()).stream()
                .filter(column -> column.hashable && column.deterministic)
                .map(Stored::name)
                .toList();
    }

    public static KeyType typeOf(Links links, Table table, String column) {
        Stored row = links.lookUp(Stored.class, COLUMNS + "AND attname = $2", table.id(), column).stream()
                .findFirst()
                .orElseThrow(() -> new SqlError(
                        SqlState.UNDEFINED_COLUMN,
                        "column \"%s\" of relation \"%s\" does not exist".formatted(column, table.label())));
        if (!row.hashable) {
            throw SqlError.unsupported(
                    "a distribution column cannot be of type " + row.type,
                    "Use a column of a simple type, such as bigint, text or uuid.");
        }
        if (!row.deterministic) {
            throw SqlError.unsupported(
                    "a distribution column cannot have a nondeterministic collation",
                    "Use a deterministic collation, or citext.");
        }
        return KeyType.of(row.type, row.isEnum);
    }
}
