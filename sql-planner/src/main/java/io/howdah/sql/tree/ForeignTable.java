package io.howdah.sql.tree;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a foreign table's rows are.
 *
 * @param tables for each server that is read, the quoted and qualified name of the table there
 * @param columnNames what the segments call each column
 * @param caseCollation the collation that has the cluster's own letters and cases, as SQL names it on a server of the same
 *     version; empty if no server could be shown to have it
 * @param statistics null if it has not been analyzed
 */
public record ForeignTable(
        SortedMap<String, String> tables,
        Map<String, String> columnNames,
        String caseCollation,
        @Nullable Statistics statistics) {
    /** The hidden column that holds the name of a row's server. */
    public static final String SERVER_COLUMN = "gp_foreign_server";

    /** @param name quoted and qualified, as it is on one segment */
    public record RemoteTable(String name, List<RemoteColumn> columns) {}

    /** @param type with its modifier; empty for a user's type, which is read from any column's text */
    public record RemoteColumn(String name, String type) {}

    /** @param distinct how many different values each column has, where that is known */
    public record Statistics(double rows, Map<String, Double> distinct) {}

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
