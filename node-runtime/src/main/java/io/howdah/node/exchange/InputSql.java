package io.howdah.node.exchange;

import io.howdah.model.Quote;
import io.howdah.model.Row;
import io.howdah.model.RowBatch;
import io.howdah.rpc.Input;
import io.howdah.rpc.InputColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that stores and reads an input's rows.
 *
 * <p>Only common built-in types are stored as themselves, and the rest as text. So a scratch table depends on no
 * user's type, which may be uncommitted, and loading one runs no user's code.
 */
final class InputSql {
    private static final Set<String> STORED_AS_IS = Set.of(
            "boolean",
            "smallint",
            "integer",
            "bigint",
            "real",
            "double precision",
            "numeric",
            "text",
            "character varying",
            "bpchar",
            "bytea",
            "uuid",
            "date",
            "timestamp without time zone",
            "timestamp with time zone",
            "jsonb");

    private InputSql() {}

    static String columnDefinitions(Input input) {
        StringJoiner definitions = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < input.getColumnsCount(); i++) {
            definitions.add(name(i) + " " + storedType(input.getColumns(i)));
        }
        return definitions.toString();
    }

    /** A query that holds the rows in its own text. */
    static String inline(Input input, RowBatch batch) {
        return inline(input, batch, Quote::literal);
    }

    /** @param constant gives the SQL that stands for a column's array */
    static String inline(Input input, RowBatch batch, UnaryOperator<String> constant) {
        List<Row> rows = Row.decode(batch);
        StringJoiner arrays = new StringJoiner(", ", "ROWS FROM (", ")");
        StringJoiner names = new StringJoiner(", ", " AS howdah_rows(", ")");
        for (int i = 0; i < input.getColumnsCount(); i++) {
            List<@Nullable String> values = new ArrayList<>(rows.size());
            for (Row row : rows) {
                values.add(row.nullable(i));
            }
            arrays.add("pg_catalog.unnest(" + constant.apply(Quote.array(values)) + "::"
                    + storedType(input.getColumns(i)) + "[])");
            names.add(name(i));
        }
        return select(input, arrays.toString() + names);
    }

    static String select(Input input, String from) {
        StringJoiner columns = new StringJoiner(", ", "(SELECT ", " FROM " + from + ")");
        for (int i = 0; i < input.getColumnsCount(); i++) {
            InputColumn column = input.getColumns(i);
            String value = name(i) + "::" + column.getType();
            if (!column.getDomain().isEmpty()) {
                // An outer join makes NULLs even of a NOT NULL domain, and a bare cast would refuse them.
                value = "(SELECT " + value + "::" + column.getDomain() + " WHERE " + name(i) + " IS NOT NULL)";
            }
            if (!column.getCollation().isEmpty()) {
                value += " COLLATE " + column.getCollation();
            }
            columns.add(value + " AS " + name(i));
        }
        return columns.toString();
    }

    static String name(int position) {
        return "c" + (position + 1);
    }

    /** Whether a B-tree takes every value of the column. Long text needs a hash index. */
    static boolean hasShortValues(InputColumn column) {
        return !Set.of("text", "character varying", "bpchar", "bytea", "jsonb").contains(storedType(column));
    }

    private static String storedType(InputColumn column) {
        return STORED_AS_IS.contains(column.getType()) ? column.getType() : "text";
    }
}
