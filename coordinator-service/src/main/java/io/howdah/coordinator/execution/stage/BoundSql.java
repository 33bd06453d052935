package io.howdah.coordinator.execution.stage;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Lists;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.transaction.link.StageInput;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A task's statement with its values bound and not written in, so that PostgreSQL can keep its plan. */
public final class BoundSql {
    private static final int MOST_PARTS = 2000;

    private static final LoadingCache<Template, BoundSql> FORMS =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(BoundSql::new);

    /** An input comes between each two. */
    private final List<String> texts = new ArrayList<>();

    private final List<Integer> inputs = new ArrayList<>();

    /** Which of the plan's parameters $1, $2 and so on stand for. */
    private final List<Integer> numbers;

    private final boolean fits;

    private BoundSql(Template template) {
        fits = template.parts().size() < MOST_PARTS;
        Map<Template.Parameter, Integer> places = new LinkedHashMap<>();
        StringBuilder text = new StringBuilder();
        for (Template.Part part : fits ? template.parts() : List.<Template.Part>of()) {
            switch (part) {
                case Template.Text(String piece) -> text.append(piece);
                case Template.Parameter parameter ->
                    text.append("($" + places.computeIfAbsent(parameter, next -> places.size() + 1) + "::"
                            + parameter.type() + ")");
                case Template.Input(int id) -> {
                    texts.add(text.toString());
                    inputs.add(id);
                    text.setLength(0);
                }
            }
        }
        texts.add(text.toString());
        numbers = places.keySet().stream().map(Template.Parameter::number).toList();
    }

    public static BoundSql of(Template template) {
        return FORMS.get(template);
    }

    /** Null if the values have to be written in. */
    public @Nullable TaskSql with(PlanRun run, IntFunction<StageInput> input) {
        // Such a transaction can change what the text gives, with no new version.
        if (!fits || run.transaction().seesOwnSchema()) {
            return null;
        }
        List<@Nullable String> values = new ArrayList<>(numbers.size());
        for (int number : numbers) {
            if (number > 0 && !run.arguments().has(number)) {
                return null;
            }
            values.add(run.arguments().get(number));
        }
        return TaskSql.prepared(
                texts,
                Lists.transform(inputs, input::apply),
                values,
                run.transaction().links().session().meaning(run.schemaVersion()));
    }
}
