package io.howdah.coordinator.schema.ddl;

import io.howdah.coordinator.schema.catalog.Table;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column that was just added on the catalog, and how the rows that were there get their values in it.
 *
 * @param expression its default, or its domain's
 * @param ownDefault whether the expression is the column's own
 * @param notNull the name of its NOT NULL constraint
 */
record NewColumn(String name, String type, Fill fill, String expression, boolean ownDefault, Optional<String> notNull) {
    enum Fill {
        /** The same on any server. */
        CONSTANT,
        /** One value for all rows, as from {@code now()}. */
        ONCE,
        /** A value for each row that any server can make up, as from {@code random()}. */
        ANYWHERE,
        /** A value for each row that takes the catalog, as from a sequence. */
        FROM_CATALOG;

        boolean isPerRow() {
            return this == ANYWHERE || this == FROM_CATALOG;
        }
    }

    /** A date or time constant may have been written as 'now', and a cast through text may be of that. */
    private static final String LOOK_UP = """
            SELECT attname, format_type(atttypid, -1), attidentity <> '', pg_get_expr(tree, attrelid), atthasdef,
                (SELECT conname FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n' AND conkey = ARRAY[attnum]),
                calls.volatile, calls.needs_catalog OR tree::text ~ 'SQLVALUEFUNCTION',
                tree::text ~ 'COERCEVIAIO' OR tree IS NOT NULL AND typcategory = 'D'
            FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum),
            LATERAL (SELECT coalesce(adbin, typdefaultbin)) d (tree),
            LATERAL (
                SELECT bool_or(provolatile = 'v') AS volatile, bool_or(provolatile <> 'i' AND NOT (prolang IN (12, 13) AND proname
                    ~ '^(random|random_normal|gen_random_.*|uuidv[47]|uuid_generate_v(1|1mc|4)|clock_timestamp)$')) AS needs_catalog
                FROM regexp_matches(tree::text, ':(?:op)?funcid (\\d+)', 'g') id JOIN pg_proc p ON p.oid = id[1]::oid) calls
            WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname <> ALL ($2)
            ORDER BY attnum
            """;

    private record Stored(
            String name,
            String type,
            boolean identity,
            @Nullable String expression,
            boolean ownDefault,
            @Nullable String notNull,
            boolean isVolatile,
            boolean needsCatalog,
            boolean mayReadClock) {}

    /** The table's columns but these. Generated ones are left out too, since any server computes them alike. */
    static List<NewColumn> except(Links links, Table table, Collection<String> existing) {
        return links.lookUp(Stored.class, LOOK_UP, table.id(), Quote.array(existing)).stream()
                .map(row -> new NewColumn(
                        row.name,
                        row.type,
                        fill(row),
                        Objects.requireNonNullElse(row.expression, ""),
                        row.ownDefault,
                        Optional.ofNullable(row.notNull)))
                .toList();
    }

    private static Fill fill(Stored row) {
        if (row.identity || (row.isVolatile && row.needsCatalog)) {
            return Fill.FROM_CATALOG;
        }
        if (row.isVolatile) {
            return Fill.ANYWHERE;
        }
        return row.needsCatalog || row.mayReadClock ? Fill.ONCE : Fill.CONSTANT;
    }
}
