package io.howdah.planner.write;

import io.howdah.model.Placement;
import io.howdah.planner.Catalog;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.canonical.StatementParser;
import io.howdah.sql.tree.Contents;
import io.howdah.sql.tree.Relation;
import io.howdah.sql.tree.Routine;
import io.howdah.sql.tree.Template;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans a load, whose rows come from a file and not from a query: one COPY on each server that has rows of the table. */
public final class LoadPlanner {
    private static final String COMMAND = "COPY FROM";

    private LoadPlanner() {}

    /** @param catalogDefaults the columns whose defaults only the catalog may evaluate */
    public record Load(Plan plan, Plan.Stages stages, Set<String> catalogDefaults) {}

    public static Load plan(Relation table, Catalog catalog, boolean hasVolatileFunctions) {
        StatementEffects.enforce(table, Relation.Operation.INSERT);

        Map<String, Contents> defaults = new HashMap<>();
        for (Relation.Attribute column : table.attributes()) {
            if (column.defaultSql() != null) {
                defaults.put(column.name(), Contents.of(StatementParser.parseExpression(column.defaultSql(), catalog)));
            }
        }
        defaults.values().removeIf(calls -> !calls.needsCatalog());
        Sites sites = table.placement() instanceof Placement.Sharded sharded
                ? new Sites.Workers(List.copyOf(sharded.group().shards().workers()))
                : new Sites.Catalog();
        Stage.Target target = new Stage.Target(table, COMMAND, true, false, Stage.Fires.ALL);
        Stage stage = new Stage(
                Stage.Role.DIRECT,
                sites,
                Template.of(""),
                new Output.None(),
                List.of(),
                Stage.Reads.NOTHING,
                Stage.WorkerCode.NONE,
                target,
                null,
                "");
        Plan.Stages stages = new Plan.Stages(List.of(stage), List.of(), Map.of(), "");

        boolean onCatalog = !table.isSharded();
        boolean triggers = onCatalog && table.hasTriggers();
        boolean hidesCalls = onCatalog || !defaults.isEmpty();
        boolean runsUserCode = triggers
                || (hidesCalls && hasVolatileFunctions)
                || defaults.values().stream().anyMatch(calls -> calls.has(Routine.Place.CATALOG_VOLATILE));
        Plan.Effects effects = new Plan.Effects(
                // The catalog judges its own tables: a read-only transaction may fill a temporary one.
                onCatalog ? "" : COMMAND,
                onCatalog || runsUserCode,
                table.placement() instanceof Placement.Reference,
                triggers,
                Plan.Triggers.NATIVE,
                hidesCalls,
                runsUserCode,
                false,
                table.unlogged() ? List.of(table.sql()) : List.of(),
                Map.of(),
                Map.of());
        return new Load(
                new Plan(null, List.of(), onCatalog ? Plan.OnCatalog.UNKNOWN : stages, null, effects, null),
                stages,
                defaults.keySet());
    }
}
