package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.Relation;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a foreign table's segments, as the transaction sees them. */
public final class ForeignTableReader {
    private static final String SEGMENTS =
            "SELECT server, schema_name, table_name FROM howdah.foreign_source WHERE relation = $1::regclass";
    private static final String COLUMNS = """
            SELECT attname, coalesce(options ->> 'column_name', name)
            FROM howdah.foreign_column JOIN pg_attribute ON (attrelid, attnum) = (relation, number)
            WHERE relation = $1::regclass
            """;

    private static final String STATISTICS = """
            SELECT row_count, attname, distinct_values ->> attnum::text
            FROM howdah.foreign_stats LEFT JOIN pg_attribute ON attrelid = relation AND distinct_values ? attnum::text
            WHERE relation = $1::regclass
            """;

    /** A library that has no version, as the C library has none for C.UTF-8, cannot be compared with another. */
    private static final String CASE_COLLATION = """
            SELECT CASE
                WHEN datlocprovider = 'b' THEN
                    CASE datlocale WHEN 'C' THEN '"C"' WHEN 'C.UTF-8' THEN 'pg_c_utf8' WHEN 'PG_UNICODE_FAST' THEN 'pg_unicode_fast' ELSE '' END
                WHEN datlocprovider = 'c' AND datctype IN ('C', 'POSIX') THEN '"C"'
                WHEN pg_database_collation_actual_version(oid) IS NOT NULL THEN '"default"'
                ELSE '' END
            FROM pg_database WHERE datname = current_database()
            """;

    private ForeignTableReader() {}

    public static ForeignTable read(Links links, Relation relation) {
        SortedMap<String, String> tables = new TreeMap<>();
        record Source(String server, String schema, String table) {}
        for (Source source : NeutralQuery.lookUp(links, Source.class, SEGMENTS, relation.sql())) {
            tables.put(source.server, Quote.name(source.schema, source.table));
        }
        Map<String, String> columns = NeutralQuery.after(links, List.of(), COLUMNS, relation.sql()).stream()
                .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1)));
        for (Relation.Attribute column : relation.attributes()) {
            if (!columns.containsKey(column.name())) {
                throw SqlError.unsupported(
                        "column \"" + column.name() + "\" of foreign table \"" + relation.name()
                                + "\" was added by code",
                        "Drop it, and add it with ALTER FOREIGN TABLE.");
            }
        }
        return new ForeignTable(
                tables, columns, NeutralQuery.row(links, CASE_COLLATION).text(0), statistics(links, relation));
    }

    private static ForeignTable.@Nullable Statistics statistics(Links links, Relation relation) {
        List<Row> rows = NeutralQuery.after(links, List.of(), STATISTICS, relation.sql());
        return rows.isEmpty()
                ? null
                : new ForeignTable.Statistics(
                        Double.parseDouble(rows.getFirst().text(0)),
                        rows.stream()
                                .filter(row -> row.nullable(1) != null)
                                .collect(Collectors.toMap(row -> row.text(1), row -> Double.valueOf(row.text(2)))));
    }
}
