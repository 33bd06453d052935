package io.howdah.coordinator.execution;

import io.howdah.coordinator.transaction.link.StageInput;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.Quote;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The values of a plan's parameters, as PostgreSQL's text. */
public final class Arguments {
    private final Map<Integer, @Nullable String> values = new HashMap<>();
    private int count;

    public Arguments(List<@Nullable String> given) {
        addAll(given);
    }

    /** A copy in which the first so many have no value. */
    public Arguments without(int unknown) {
        Arguments copy = new Arguments(List.of());
        copy.count = count;
        copy.values.putAll(values);
        copy.values.keySet().removeIf(number -> number <= unknown);
        return copy;
    }

    public boolean has(int number) {
        return values.containsKey(number);
    }

    /** Gives values to the next parameters. */
    void addAll(List<@Nullable String> more) {
        more.forEach(value -> values.put(++count, value));
    }

    public void set(int number, @Nullable String value) {
        values.put(number, value);
    }

    /** Sets a parameter that the executor owns, unless it has done so already. */
    void setFirst(int number, String value) {
        values.putIfAbsent(number, value);
    }

    public @Nullable String get(int number) {
        return values.get(number);
    }

    /**
     * The value as a constant or, if it is not known yet, as something of its type that PostgreSQL cannot see into. One that
     * the executor owns is NULL until it is set.
     */
    public String literal(Template.Parameter parameter) {
        return values.containsKey(parameter.number()) || parameter.number() < 0
                ? "(" + Quote.literal(values.get(parameter.number())) + "::" + parameter.type() + ")"
                : "COALESCE((SELECT NULL::" + parameter.type() + "))";
    }

    /** With the values written in, for COPY and DECLARE, which take no parameters. */
    public TaskSql written(Template template, IntFunction<StageInput> inputs) {
        List<String> texts = new ArrayList<>();
        List<StageInput> between = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (Template.Part part : template.parts()) {
            switch (part) {
                case Template.Text(String piece) -> text.append(piece);
                case Template.Parameter parameter -> text.append(literal(parameter));
                case Template.Input(int id) -> {
                    texts.add(text.toString());
                    between.add(inputs.apply(id));
                    text.setLength(0);
                }
            }
        }
        texts.add(text.toString());
        return TaskSql.around(texts, between);
    }
}
