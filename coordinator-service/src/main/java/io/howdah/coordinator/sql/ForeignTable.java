package io.howdah.coordinator.sql;

import io.howdah.rpc.SegmentColumn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;

/**
 * Where a foreign table's rows are.
 *
 * @param tables for each server that is read, the quoted and qualified name of the table there
 * @param columnNames what the segments call each column
 */
public record ForeignTable(SortedMap<String, String> tables, Map<String, String> columnNames) {
    /** The hidden column that holds the name of a row's server. */
    public static final String SERVER_COLUMN = "gp_foreign_server";

    public String nameOnSegments(Relation.Attribute column) {
        return Objects.requireNonNull(columnNames.get(column.name()));
    }

    /** The columns as each segment must have them. */
    public List<SegmentColumn> columns(Relation relation) {
        return relation.attributes().stream()
                .map(column -> SegmentColumn.newBuilder()
                        .setName(nameOnSegments(column))
                        .setType(isBuiltIn(column.type()) ? column.storedType() : "")
                        .build())
                .toList();
    }

    /** Canonical SQL gives every other type a schema. */
    public static boolean isBuiltIn(ValueType type) {
        return !type.sql().contains(".");
    }
}
