package io.howdah.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One decoded row of a small result, such as a look-up in the system catalogs. */
public record Row(List<@Nullable String> values) {
    public static List<Row> decode(RowBatch batch) {
        List<Row> rows = new ArrayList<>(batch.count());
        for (RowReader reader = batch.reader(); reader.next(); ) {
            List<@Nullable String> values = new ArrayList<>(reader.fieldCount());
            for (int field = 0; field < reader.fieldCount(); field++) {
                values.add(reader.text(field));
            }
            rows.add(new Row(values));
        }
        return rows;
    }

    public @Nullable String nullable(int column) {
        return values.get(column);
    }

    public String text(int column) {
        return Objects.requireNonNull(values.get(column));
    }

    public long number(int column) {
        return Long.parseLong(text(column));
    }

    public int integer(int column) {
        return Integer.parseInt(text(column));
    }

    /** NULL counts as false. */
    public boolean flag(int column) {
        return "t".equals(values.get(column));
    }

    /** The elements of a one-dimensional array without NULLs. NULL counts as empty. */
    public List<String> list(int column) {
        String array = values.get(column);
        List<String> elements = new ArrayList<>();
        if (array == null || array.equals("{}")) {
            return elements;
        }
        StringBuilder element = new StringBuilder();
        boolean quoted = false;
        for (int at = 1; at < array.length(); at++) {
            char c = array.charAt(at);
            if (c == '\\') {
                element.append(array.charAt(++at));
            } else if (c == '"') {
                quoted = !quoted;
            } else if (!quoted && (c == ',' || c == '}')) {
                elements.add(element.toString());
                element.setLength(0);
            } else {
                element.append(c);
            }
        }
        return elements;
    }
}
