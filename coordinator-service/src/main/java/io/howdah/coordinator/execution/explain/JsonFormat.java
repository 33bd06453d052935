package io.howdah.coordinator.execution.explain;

import io.howdah.coordinator.execution.explain.Explanation.Actual;
import io.howdah.coordinator.execution.explain.Explanation.Part;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** An explanation as JSON. Like PostgreSQL's, it is an array of one object. */
final class JsonFormat {
    private static final JsonMapper JSON = JsonMapper.shared();

    private JsonFormat() {}

    /** PostgreSQL's own document, with the kind of plan as a first member. */
    static String onCatalog(String document) {
        return document.replaceFirst("[{]", "{\n    \"Kind\": \"" + Explanation.label(PlanKind.CATALOG) + "\",");
    }

    static String document(Explanation explanation) {
        ArrayNode document = JSON.createArrayNode();
        ObjectNode root = document.addObject().put("Kind", Explanation.label(explanation.kind()));
        explanation.notes().forEach(root.putArray("Notes")::add);
        ArrayNode stages = root.putArray("Stages");
        explanation.stages().forEach(stage -> write(stage, stages.addObject()));
        if (explanation.planningMillis() != null) {
            root.put("Planning Time", explanation.planningMillis());
        }
        if (explanation.executionMillis() != null) {
            root.put("Execution Time", explanation.executionMillis());
        }
        return document.toPrettyString();
    }

    private static void write(Part stage, ObjectNode json) {
        json.put("Id", stage.id()).put("Role", stage.role());
        stage.servers().forEach(json.putArray("Servers")::add);
        json.put("Tasks", stage.tasks()).put("Exact", stage.exact()).put("Repeats", stage.repeats());
        stage.inputs().forEach(json.putArray("Inputs")::add);
        if (stage.sql().isEmpty()) {
            stage.segments().forEach(json.putObject("Segment SQL")::put);
        } else {
            json.put("SQL", stage.sql());
        }
        ObjectNode output = json.putObject("Output");
        output.put("Movement", Explanation.label(stage.output().movement()));
        stage.output().readers().forEach(output.putArray("Readers")::add);
        if (!stage.output().why().isEmpty()) {
            output.put("Why", stage.output().why());
        }
        if (stage.sort() != null) {
            json.put("Merge", Explanation.label(stage.sort().method()));
            json.put("Compared By", stage.sort().comparedOnCatalog() ? "catalog" : "coordinator");
        }
        Actual actual = stage.actual();
        if (actual != null) {
            json.put("Actual Tasks", actual.tasks());
            json.put("Actual Rows", actual.rows()).put("Actual Bytes", actual.bytes());
            if (actual.millis() != null) {
                json.put("Actual Time", actual.millis());
            }
        }
        if (!stage.plans().isEmpty()) {
            write(stage.plans().getFirst(), json);
            if (stage.plans().getFirst().ran()) {
                ArrayNode tasks = json.putArray("Task Plans");
                stage.plans().forEach(plan -> write(plan, tasks.addObject()));
            }
        }
    }

    private static void write(Explanation.ServerPlan plan, ObjectNode json) {
        json.put("Planned On", plan.server());
        if (plan.millis() != null) {
            json.put("Task Time", plan.millis());
        }
        // The server's document is an array of one object.
        String document = plan.output().strip();
        json.putRawValue(
                "Server Plan",
                new RawValue(document.substring(1, document.length() - 1).strip()));
    }
}
