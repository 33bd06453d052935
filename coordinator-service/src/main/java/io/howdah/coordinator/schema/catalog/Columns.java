package io.howdah.coordinator.schema.catalog;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.Quote;
import io.howdah.model.Row;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A table's columns, and the SQL that turns its rows into text and back. A row travels as one value of the table's own
 * row type, so that no column's type needs to be spelled.
 *
 * @param stored those that are not generated
 */
public record Columns(List<String> all, List<String> stored) {
    private static final String LOOK_UP = """
            SELECT attname, attgenerated = '' FROM pg_catalog.pg_attribute
            WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """;

    public static Columns of(Links links, Table table) {
        List<Row> rows = links.query(Server.CATALOG, LOOK_UP, table.id());
        return new Columns(names(rows, row -> true), names(rows, row -> row.flag(1)));
    }

    private static List<String> names(List<Row> rows, Predicate<Row> wanted) {
        return rows.stream().filter(wanted).map(row -> row.text(0)).toList();
    }

    /** SQL for the text of a row, given its alias or a parenthesized value. */
    public String text(String row) {
        return "pg_catalog.concat(ROW(" + fields(row, all) + "))";
    }

    /** An INSERT up to its FROM clause, which must supply {@code row}. */
    public String insert(String target, String row) {
        String list = stored.isEmpty() ? "" : " (" + Quote.names(stored) + ")";
        return "INSERT INTO " + target + list + " OVERRIDING SYSTEM VALUE SELECT " + fields(row, stored);
    }

    public static String fields(String row, List<String> names) {
        return names.stream().map(name -> row + "." + Quote.name(name)).collect(Collectors.joining(", "));
    }
}
