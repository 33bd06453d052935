package io.howdah.coordinator.session.trigger;

import com.google.common.collect.Lists;
import io.howdah.model.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values of a key, as a FROM item {@code k} with parameters. One row is written so that the planner can route by it. */
record KeyRows(List<String> types, List<List<@Nullable String>> rows) {
    static String column(int place) {
        return "k.c" + place;
    }

    List<KeyRows> each() {
        return Lists.transform(rows, row -> new KeyRows(types, List.of(row)));
    }

    String from() {
        return rows.size() == 1
                ? "(SELECT %s) k".formatted(list(i -> "$%d::%s AS c%d".formatted(i + 1, types.get(i), i)))
                : from(i -> "$" + (i + 1));
    }

    /** Those of one row. */
    String parameters() {
        return list(i -> "$" + (i + 1) + "::" + types.get(i));
    }

    /** The same as {@link #from}, with the values written in. */
    String written() {
        return from(i -> Quote.literal(array(i)));
    }

    private String from(IntFunction<String> arrays) {
        return "(SELECT %s FROM ROWS FROM (%s) given (%s)) k"
                .formatted(
                        list(i -> "c%d::%s AS c%1$d".formatted(i, types.get(i))),
                        list(i -> "pg_catalog.unnest(" + arrays.apply(i) + "::text[])"),
                        list(i -> "c" + i));
    }

    List<@Nullable String> values() {
        return rows.size() == 1
                ? rows.getFirst()
                : new ArrayList<>(
                        IntStream.range(0, types.size()).mapToObj(this::array).toList());
    }

    private String array(int place) {
        return Quote.array(Lists.transform(rows, row -> row.get(place)));
    }

    /** A condition that compares its first values with a table's columns. */
    String matching(String alias, List<String> columns, List<String> operators, boolean keyOnLeft) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> {
                    String stored = alias + "." + Quote.name(columns.get(i));
                    return operators.get(i).formatted(keyOnLeft ? column(i) : stored, keyOnLeft ? stored : column(i));
                })
                .collect(Collectors.joining(" AND "));
    }

    /** Its first row, as an error's detail has it. */
    String describe(List<String> columns) {
        return "(" + String.join(", ", columns) + ")=(" + String.join(", ", rows.getFirst()) + ")";
    }

    private String list(IntFunction<String> item) {
        return IntStream.range(0, types.size()).mapToObj(item).collect(Collectors.joining(", "));
    }
}
