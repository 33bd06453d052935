package io.howdah.coordinator.schema.placement;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.KeyType;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;

/** Which columns can be distribution keys: those whose equal values have one hash, and the same one on every server. */
public final class KeyColumns {
    /** Arrays and rows may hold enums, which hash by OID. The same goes for the types that only resemble {@code oid}. */
    private static final String COLUMN = """
            SELECT CASE WHEN n.nspname = 'pg_catalog' THEN format_type(t.oid, -1) ELSE format('%I.%I', n.nspname, typname) END,
                typtype = 'e',
                typtype = 'e' OR typtype = 'b' AND (t.oid IN ('varchar'::regtype, 'cidr'::regtype) OR EXISTS (
                    SELECT FROM pg_opclass JOIN pg_am am ON am.oid = opcmethod
                    WHERE amname = 'hash' AND opcdefault AND opcintype = t.oid)),
                (SELECT collisdeterministic FROM pg_collation WHERE oid = attcollation) IS NOT FALSE
            FROM pg_attribute JOIN pg_type t ON t.oid = pg_basetype(atttypid) JOIN pg_namespace n ON n.oid = typnamespace
            WHERE attrelid = $1 AND attname = $2 AND attnum > 0
            """;

    private KeyColumns() {}

    public static KeyType typeOf(Links links, Table table, String column) {
        record Stored(String type, boolean isEnum, boolean hashable, boolean deterministic) {}
        Stored row = links.lookUp(Stored.class, COLUMN, table.id(), column).stream()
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
