package io.howdah.sql.tree;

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

    /** @param name quoted and qualified, as it is on one segment */
    public record RemoteTable(String name, List<RemoteColumn> columns) {}

    /** @param type with its modifier; empty for a user's type, which is read from any column's text */
    public record RemoteColumn(String name, String type) {}

    public String nameOnSegments(Relation.Attribute column) {
        return Objects.requireNonNull(columnNames.get(column.name()));
    }

    /** The columns as each segment must have them. */
    public List<RemoteColumn> columns(Relation relation) {
        return relation.attributes().stream()
                .map(column ->
                        new RemoteColumn(nameOnSegments(column), isBuiltIn(column.type()) ? column.storedType() : ""))
                .toList();
    }

    /** Canonical SQL gives every other type a schema. */
    public static boolean isBuiltIn(ValueType type) {
        return !type.sql().contains(".");
    }
}
