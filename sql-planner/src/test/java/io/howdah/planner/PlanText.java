package io.howdah.planner;

import io.howdah.model.SqlError;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Shows a plan as a value, without what only a run would decide. */
final class PlanText {
    private final List<String> lines = new ArrayList<>();

    private PlanText() {}

    static List<String> of(Supplier<Plan> planning) {
        PlanText text = new PlanText();
        try {
            Plan plan = planning.get();
            if (plan.sessionValues() != null) {
                text.lines.add("session values: " + sql(plan.sessionValues()));
            }
            plan.measurements().forEach(each -> text.lines.add("measures $" + each.parameter()));
            if (plan.sameKey() != null) {
                text.add("if the key stays, ", plan.sameKey().body());
            }
            text.add("", plan.body());
        } catch (SqlError e) {
            text.lines.add(e.sqlState() + ": " + e.getMessage());
        }
        return text.lines;
    }

    private void add(String when, Plan.Body body) {
        switch (body) {
            case Plan.OnCatalog catalog -> lines.add(when + "left to the catalog");
            case Plan.Routed routed -> {
                add(when + "routed ", routed.whole());
                if (routed.otherwise() != null) {
                    add(when + "or else ", routed.otherwise());
                }
            }
            case Plan.Claimed claimed -> {
                add(when + "claim ", claimed.lookup().query());
                add(
                        when + (claimed.needsRow() ? "routed if that finds a row, " : "routed if the claim stays, "),
                        claimed.whole());
                add(when + "or else ", claimed.otherwise());
            }
            case Plan.Optimistic(Plan.Stages direct, Plan.Stages ordered) -> {
                add(when, direct);
                add(when + "after meeting a lock, ", ordered);
            }
            case Plan.Stages stages -> {
                lines.add(when + "stages:");
                for (Stage stage : stages.stages()) {
                    lines.add("  " + stage.role() + " on " + name(stage.sites())
                            + (stage.rights().isEmpty() ? "" : " as " + stage.rights()) + ", " + rows(stage.output()));
                    lines.add("    " + sql(stage.sql()));
                }
            }
        }
    }

    private static String rows(Output output) {
        return switch (output) {
            case Output.None none -> "no rows";
            case Output.Client client -> client.merge() == null ? "to the client" : "merged for the client";
            case Output.Send send -> name(send.route()) + " to input" + send.input();
        };
    }

    private static String name(Object kind) {
        return kind.getClass().getSimpleName();
    }

    static String sql(Template template) {
        return template.render(parameter -> "$" + parameter.number(), input -> "input" + input)
                .replace("\"", "")
                .replaceAll("howdah_keys[.]\\w+", "claims")
                .replace(PlanFile.SCHEMA + ".", "")
                .replaceAll("\\s+", " ");
    }
}
