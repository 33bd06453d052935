package io.howdah.worker.foreign;

import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.rpc.SegmentColumn;
import io.howdah.rpc.SegmentTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a segment's table that lacks a declared column, or whose values a cast to the declared type could change. */
final class ColumnCheck {
    private static final Pattern MODIFIER = Pattern.compile("\\(([0-9]+)(?:,(-?[0-9]+))?\\)");
    private static final Set<String> INTEGERS = Set.of("smallint", "integer", "bigint");
    private static final Set<String> STRINGS = Set.of("text", "character varying");

    private record Found(String type, boolean string) {}

    private ColumnCheck() {}

    static String query(SegmentTable table) {
        // Each column's name and type, with domains resolved, and whether it is a string or an enum.
        return """
                WITH RECURSIVE up (name, type, modifier) AS (
                    SELECT attname, atttypid, atttypmod FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped
                    UNION ALL
                    SELECT name, typbasetype, typtypmod FROM up JOIN pg_type ON oid = type AND typtype = 'd')
                SELECT name, format_type(type, modifier), typcategory IN ('S', 'E') FROM up JOIN pg_type ON oid = type AND typtype <> 'd'
                """.formatted(Quote.literal(table.getName()));
    }

    /** @param answer the segment's, to {@link #query} */
    static void run(SegmentTable table, List<Row> answer) {
        Map<String, Found> columns = new HashMap<>();
        answer.forEach(row -> columns.put(row.text(0), new Found(row.text(1), row.flag(2))));
        for (SegmentColumn declared : table.getColumnsList()) {
            Found found = columns.get(declared.getName());
            String column = "column " + Quote.name(declared.getName()) + " of " + table.getName();
            if (found == null) {
                throw new SqlError(SqlState.UNDEFINED_COLUMN, column + " does not exist");
            }
            if (!declared.getType().isEmpty() && !fits(found, declared.getType())) {
                throw new SqlError(
                                SqlState.DATATYPE_MISMATCH,
                                column + " is " + found.type() + ", but the foreign table declares "
                                        + declared.getType())
                        .withHint("Declare a type that holds its values unchanged, or read a view that casts them.");
            }
        }
    }

    /** A number that is too large for its declared type is an error when it is read. */
    private static boolean fits(Found found, String declared) {
        String from = bare(found.type());
        String to = bare(declared);
        if (found.type().equals(declared) || (STRINGS.contains(declared) && found.string())) {
            return true;
        }
        if (INTEGERS.contains(from)) {
            return INTEGERS.contains(to) || (to.equals("numeric") && capacity(declared) >= 0);
        }
        return from.equals(to) && capacity(found.type()) <= capacity(declared);
    }

    private static String bare(String type) {
        return MODIFIER.matcher(type).replaceFirst("");
    }

    /** The length or the decimal places that a cast to the type cuts values to. */
    private static int capacity(String type) {
        Matcher modifier = MODIFIER.matcher(type);
        return modifier.find()
                ? Integer.parseInt(modifier.group(modifier.group(2) == null ? 1 : 2))
                : Integer.MAX_VALUE;
    }
}
