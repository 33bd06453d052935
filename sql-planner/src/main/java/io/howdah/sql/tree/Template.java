package io.howdah.sql.tree;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** SQL with places for parameters and for the rows of earlier stages. */
public record Template(List<Part> parts) {
    public sealed interface Part {}

    public record Text(String sql) implements Part {}

    public record Parameter(int number, String type) implements Part {}

    public record Input(int id) implements Part {}

    public static Template of(String sql) {
        return new Template(List.of(new Text(sql)));
    }

    public Template wrap(String before, String after) {
        List<Part> wrapped = new ArrayList<>(parts.size() + 2);
        wrapped.add(new Text(before));
        wrapped.addAll(parts);
        wrapped.add(new Text(after));
        return new Template(wrapped);
    }

    public List<Integer> inputs() {
        return parts.stream()
                .<Integer>mapMulti((part, ids) -> {
                    if (part instanceof Input(int id)) {
                        ids.accept(id);
                    }
                })
                .distinct()
                .toList();
    }

    public String render(Function<Parameter, String> parameters, IntFunction<String> inputs) {
        StringBuilder sql = new StringBuilder();
        for (Part part : parts) {
            sql.append(
                    switch (part) {
                        case Text(String text) -> text;
                        case Parameter parameter -> parameters.apply(parameter);
                        case Input(int id) -> inputs.apply(id);
                    });
        }
        return sql.toString();
    }

    /** For SQL that reads no input. */
    public String render(Function<Parameter, String> parameters) {
        return render(parameters, id -> {
            throw new IllegalStateException("this SQL reads an input");
        });
    }
}
