package io.howdah.coordinator.execution.stage;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A task's statement with its values bound and not written in, so that PostgreSQL can keep its plan.
 *
 * @param numbers which of the plan's parameters $1, $2 and so on stand for
 */
record BoundSql(String text, List<Integer> numbers) {
    private static final int MOST_PARTS = 2000;

    private static final LoadingCache<Template, Optional<BoundSql>> FORMS =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(BoundSql::render);

    /** Empty if that would not pay. */
    static Optional<BoundSql> of(Template template) {
        return FORMS.get(template);
    }

    private static Optional<BoundSql> render(Template template) {
        if (template.parts().size() >= MOST_PARTS || !template.inputs().isEmpty()) {
            return Optional.empty();
        }
        Map<Integer, Integer> positions = new LinkedHashMap<>();
        String text = template.render(
                parameter -> "($" + positions.computeIfAbsent(parameter.number(), n -> positions.size() + 1) + "::"
                        + parameter.type() + ")");
        return Optional.of(new BoundSql(text, List.copyOf(positions.keySet())));
    }

    TaskSql with(PlanRun run) {
        List<@Nullable String> values = new ArrayList<>(numbers.size());
        numbers.forEach(number -> values.add(run.arguments().get(number)));
        return TaskSql.prepared(
                text, values, run.transaction().links().session().meaning(run.schemaVersion()));
    }
}
