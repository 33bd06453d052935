package io.howdah.coordinator.execution;

import io.howdah.coordinator.cluster.monitor.StatementKind;
import io.howdah.planner.plan.Output;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import java.util.List;

/** Names a plan for metrics. Unlike EXPLAIN, it asks no server. */
final class StatementKinds {
    private StatementKinds() {}

    /** @param chosen the way of running the plan that its keys decided on */
    @SuppressWarnings("ReferenceEquality") // Comparing the values would read all of their SQL.
    static StatementKind of(Plan plan, Plan.Body chosen) {
        if (plan.body() instanceof Plan.Routed routed && routed.whole() == chosen) {
            return StatementKind.ROUTED;
        }
        return switch (chosen) {
            case Plan.OnCatalog catalog -> StatementKind.CATALOG;
            case Plan.Routed routed -> StatementKind.ROUTED;
            case Plan.Claimed claimed -> StatementKind.ROUTED;
            case Plan.Optimistic optimistic -> of(optimistic.direct().stages());
            case Plan.Stages stages -> of(stages.stages());
        };
    }

    private static StatementKind of(List<Stage> stages) {
        if (stages.stream().allMatch(stage -> stage.sites() instanceof Sites.Catalog)) {
            return StatementKind.CATALOG;
        }
        StatementKind kind = StatementKind.PUSHED_DOWN;
        for (Stage stage : stages) {
            if (!(stage.output() instanceof Output.Send send)
                    || send.route() instanceof Output.Keep
                    || send.route() instanceof Output.ToOwner) {
                continue;
            }
            if (!onlyCatalogReads(send.input(), stages)) {
                kind = StatementKind.MOVED;
            } else if (!(stage.sites() instanceof Sites.Catalog)) {
                return StatementKind.GATHERED;
            }
        }
        return kind;
    }

    private static boolean onlyCatalogReads(int input, List<Stage> stages) {
        return stages.stream()
                .filter(stage -> !(stage.sites() instanceof Sites.Catalog))
                .noneMatch(stage -> stage.sql().inputs().contains(input));
    }
}
