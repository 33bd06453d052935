package io.howdah.coordinator.execution.explain;

import io.howdah.coordinator.execution.explain.Explanation.Actual;
import io.howdah.coordinator.execution.explain.Explanation.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** An explanation as lines of text. */
final class TextFormat {
    private TextFormat() {}

    static String heading(PlanKind kind) {
        return "Plan: " + Explanation.label(kind);
    }

    static List<String> lines(Explanation explanation) {
        List<String> lines = new ArrayList<>(List.of(heading(explanation.kind())));
        explanation.notes().forEach(note -> lines.add("Note: " + note));
        for (Part stage : explanation.stages()) {
            lines.add(title(stage));
            details(stage).forEach(detail -> detail.lines().forEach(line -> lines.add("  " + line)));
        }
        if (explanation.planningMillis() != null) {
            lines.add("Planning Time: " + time(explanation.planningMillis()));
        }
        if (explanation.executionMillis() != null) {
            lines.add("Execution Time: " + time(explanation.executionMillis()));
        }
        return lines;
    }

    private static String title(Part stage) {
        return "Stage " + stage.id() + ": " + stage.role() + ", "
                + (stage.exact() ? "" : "up to ") + stage.tasks() + (stage.tasks() == 1 ? " task" : " tasks")
                + (stage.servers().isEmpty() ? "" : " on ") + String.join(", ", stage.servers())
                + (stage.repeats() ? ", repeated until enough rows are locked" : "");
    }

    private static List<String> details(Part stage) {
        List<String> details = new ArrayList<>();
        Actual actual = stage.actual();
        if (actual != null) {
            details.add("Actual: tasks=" + actual.tasks() + " rows=" + actual.rows() + " bytes=" + actual.bytes()
                    + (actual.millis() == null ? "" : " time=" + time(actual.millis())));
        }
        if (stage.plans().size() > 1
                && stage.plans().getFirst()
                        instanceof Explanation.ServerPlan(String server, String output, boolean ran, Double millis)
                && millis != null) {
            details.add("Slowest Task: " + server + " time=" + time(millis));
        }
        if (!stage.sql().isEmpty()) {
            details.add("SQL: " + stage.sql());
        }
        stage.segments().forEach((server, sql) -> details.add("SQL on " + server + ": " + sql));
        Explanation.Flow output = stage.output();
        if (output.movement() != Explanation.Movement.NONE) {
            details.add("Rows: " + output.movement().phrase + readers(output));
        }
        if (!output.why().isEmpty()) {
            details.add("Why: " + output.why());
        }
        if (stage.sort() != null) {
            details.add("Merge: " + merge(stage.sort()));
        }
        for (Explanation.ServerPlan plan : stage.plans()) {
            details.add("Plan on " + plan.server() + ":");
            details.add(plan.output().indent(2));
        }
        return details;
    }

    private static String readers(Explanation.Flow output) {
        if (output.readers().isEmpty()) {
            return output.movement() == Explanation.Movement.RESULT || output.movement() == Explanation.Movement.STEP
                    ? ""
                    : " no stage";
        }
        return (output.readers().size() == 1 ? " stage " : " stages ")
                + output.readers().stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    private static String merge(Explanation.Sort sort) {
        return sort.method() == Explanation.Method.CATALOG_SORT
                ? "none, the catalog sorts"
                : Explanation.label(sort.method()) + ", keys compared by the "
                        + (sort.comparedOnCatalog() ? "catalog" : "coordinator");
    }

    private static String time(double millis) {
        return String.format(Locale.ROOT, "%.3f ms", millis);
    }
}
