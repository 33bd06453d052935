package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.execution.Arguments;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task's statement with its values bound and not written in, so that PostgreSQL can keep its plan.
 *
 * @param numbers which of the plan's parameters $1, $2 and so on stand for
 */
record BoundSql(String text, List<Integer> numbers) {
    private static final int MOST_PARTS = 2000;

    static boolean isWorthwhile(Template template) {
        return template.parts().size() < MOST_PARTS && template.inputs().isEmpty();
    }

    /** The version keeps PostgreSQL from keeping the plan too long. */
    static BoundSql of(Template template, long schemaVersion) {
        Map<Integer, Integer> positions = new LinkedHashMap<>();
        String text = template.render(
                parameter -> "($" + positions.computeIfAbsent(parameter.number(), n -> positions.size() + 1) + "::"
                        + parameter.type() + ")");
        return new BoundSql(text + " /* " + schemaVersion + " */", List.copyOf(positions.keySet()));
    }

    TaskSql with(Arguments arguments) {
        List<@Nullable String> values = new ArrayList<>();
        numbers.forEach(number -> values.add(arguments.get(number)));
        return TaskSql.of(text, values).prepared();
    }
}
