package io.howdah.model;

import com.google.common.base.Preconditions;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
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

    /** Gives each row's columns, in their order, to a record's components. A component may be a record too, or a list of them. */
    public static <R extends Record> List<R> as(Class<R> type, List<Row> rows) {
        RecordComponent[] components = type.getRecordComponents();
        Class<?>[] types =
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        List<R> records = new ArrayList<>();
        try {
            Constructor<R> constructor = type.getDeclaredConstructor(types);
            constructor.setAccessible(true);
            for (Row row : rows) {
                Preconditions.checkArgument(row.values.size() == types.length, "the columns are not those of %s", type);
                records.add(constructor.newInstance(IntStream.range(0, types.length)
                        .mapToObj(i -> row.value(i, components[i].getGenericType()))
                        .toArray()));
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type.getName(), e);
        }
        return records;
    }

    private static Record parse(Type type, String text) {
        return as(((Class<?>) type).asSubclass(Record.class), List.of(new Row(RecordText.fields(text))))
                .getFirst();
    }

    private @Nullable Object value(int column, Type type) {
        if (type instanceof ParameterizedType list) {
            Type element = list.getActualTypeArguments()[0];
            return element.equals(String.class)
                    ? list(column)
                    : list(column).stream().map(text -> parse(element, text)).toList();
        }
        return switch (((Class<?>) type).getSimpleName()) {
            case "String" -> nullable(column);
            case "boolean" -> flag(column);
            case "long" -> number(column);
            case "int" -> integer(column);
            case "char" -> text(column).charAt(0);
            default -> nullable(column) == null ? null : parse(type, text(column));
        };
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

    public List<String> list(int column) {
        return elements(values.get(column));
    }

    /** The elements of a one-dimensional array without NULLs. NULL counts as empty. */
    public static List<String> elements(@Nullable String array) {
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
