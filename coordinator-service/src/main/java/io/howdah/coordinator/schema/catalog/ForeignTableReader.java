package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.NeutralQuery;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.tree.ForeignTable;
import io.howdah.sql.tree.Relation;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads a foreign table's segments, as the transaction sees them. */
public final class ForeignTableReader {
    private static final String SEGMENTS =
            "SELECT server, schema_name, table_name FROM howdah.foreign_source WHERE relation = $1::regclass";
    private static final String COLUMNS = """
            SELECT attname, coalesce(options ->> 'column_name', name)
            FROM howdah.foreign_column JOIN pg_attribute ON (attrelid, attnum) = (relation, number)
            WHERE relation = $1::regclass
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
        return new ForeignTable(tables, columns);
    }
}
