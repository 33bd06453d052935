package io.howdah.coordinator.session.load;

import static java.util.Objects.requireNonNull;

import io.howdah.coordinator.execution.write.LoadWrites;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import io.howdah.coordinator.session.load.read.LoadColumn;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.sql.tree.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The table of a load.
 *
 * @param catalogDefaults SQL for each default that is not left to the server that stores the row
 */
public record LoadTarget(Relation relation, List<LoadColumn> columns, Map<LoadColumn, String> catalogDefaults) {
    private static final String COLUMNS = """
            SELECT attname, atttypid, attnotnull FROM pg_catalog.pg_attribute
            WHERE attrelid = $1::pg_catalog.regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """;

    public static LoadTarget of(Links links, LoadWrites.Table table) {
        Relation relation = table.relation();
        record Stored(String name, long type, boolean notNull) {}
        List<Stored> rows = links.lookUp(Stored.class, COLUMNS, relation.sql());
        Map<Integer, ResultTypes.Type> types = ResultTypes.lookUp(
                links, rows.stream().map(row -> (int) row.type).toList());
        List<LoadColumn> columns = new ArrayList<>();
        Map<LoadColumn, String> catalogDefaults = new HashMap<>();
        for (Stored row : rows) {
            Relation.Attribute attribute = relation.attribute(row.name).orElseThrow();
            LoadColumn column = new LoadColumn(
                    attribute.name(),
                    requireNonNull(types.get((int) row.type)).shape(),
                    !row.notNull,
                    attribute.defaultSql() != null,
                    attribute.generated());
            columns.add(column);
            boolean isKey = relation.key().filter(attribute::equals).isPresent();
            if (column.hasDefault()
                    && relation.isSharded()
                    && table.staging() == null
                    && (isKey || table.catalogDefaults().contains(column.name()))) {
                // A cast to the type with its modifier would cut a value that COPY refuses as too long.
                catalogDefaults.put(
                        column,
                        "(" + attribute.defaultSql() + ")::" + attribute.type().sql());
            }
        }
        return new LoadTarget(relation, columns, catalogDefaults);
    }
}
