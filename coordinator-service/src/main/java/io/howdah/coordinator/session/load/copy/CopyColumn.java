package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.transaction.link.Links;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A column of the table that a COPY names.
 *
 * @param storedType with any modifier
 * @param base the type that is left when domains are looked through, with its {@code baseOid} and its {@code arrayOid}
 * @param send the function that gives a value of that type in binary
 * @param holdsOids whether its binary form has numbers of objects, as that of regclass does
 */
record CopyColumn(
        String name,
        boolean generated,
        String storedType,
        boolean domain,
        String base,
        long baseOid,
        long arrayOid,
        boolean isEnum,
        String send,
        boolean holdsOids) {
    private static final String COLUMNS = """
            SELECT attname, attgenerated <> '', pg_catalog.format_type(atttypid, atttypmod), t.oid <> atttypid,
                pg_catalog.format_type(t.oid, -1), t.oid, typarray, typtype = 'e', typsend::pg_catalog.text, EXISTS (
                    WITH RECURSIVE part (type) AS (
                        SELECT t.oid UNION
                        SELECT inside FROM part JOIN pg_catalog.pg_type p ON p.oid = type, LATERAL (
                            VALUES (p.typelem), (p.typbasetype) UNION ALL
                            SELECT f.atttypid FROM pg_catalog.pg_attribute f WHERE f.attrelid = p.typrelid AND f.attnum > 0
                        ) parts (inside))
                    SELECT FROM part WHERE type < 16384 AND type::pg_catalog.regtype::pg_catalog.text ~ '^reg')
            FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = pg_catalog.pg_basetype(atttypid)
            WHERE attrelid = $1::pg_catalog.regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """;

    /** By their names, in the table's order. */
    static Map<String, CopyColumn> of(Links links, String table) {
        Map<String, CopyColumn> columns = new LinkedHashMap<>();
        links.lookUp(CopyColumn.class, COLUMNS, table).forEach(column -> columns.put(column.name, column));
        return columns;
    }

    /** Those that a COPY without a list takes. */
    static List<String> usual(Map<String, CopyColumn> table) {
        return table.values().stream()
                .filter(column -> !column.generated)
                .map(CopyColumn::name)
                .toList();
    }
}
