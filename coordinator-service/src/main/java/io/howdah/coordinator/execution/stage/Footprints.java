package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.transaction.link.ServerEffects;
import io.howdah.coordinator.transaction.link.ServerEffects.Code;
import io.howdah.model.Footprint;
import io.howdah.model.Placement;
import io.howdah.planner.plan.RoutingKeys;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Relation;
import java.util.ArrayList;
import java.util.List;

/** Works out which rows a stage can reach on a worker. Whoever changes a reference table counts as changing all. */
public final class Footprints {
    private Footprints() {}

    public static Footprint of(PlanRun run, Stage stage) {
        return stage.runsCode() ? Footprint.EVERYTHING : ofTables(run, stage);
    }

    public static ServerEffects effects(Stage stage, Footprint footprint) {
        boolean changes = stage.code().writes()
                || switch (stage.role()) {
                    case READ, REREAD, RECHECK -> false;
                    case DIRECT, LOCK, APPLY, APPLY_IN_ORDER -> true;
                };
        Code code = stage.runsCode() && !(stage.sites() instanceof Sites.Catalog)
                ? Code.ANY
                : stage.asksTime() ? Code.ASKS_TIME : Code.NONE;
        return new ServerEffects(stage.role() != Stage.Role.READ, changes ? footprint : null, code);
    }

    /** Leaves out what the stage's functions and triggers may reach. */
    public static Footprint ofTables(PlanRun run, Stage stage) {
        Stage.Target target = stage.target();
        Footprint routed = Footprint.NO_ROWS;
        if (stage.sites() instanceof Sites.Owners owners && (target == null || !target.movesKeys())) {
            for (RoutingKeys keys : owners.keys()) {
                List<Integer> shards = run.shards(keys);
                routed = shards.isEmpty()
                        ? routed
                        : routed.and(Footprint.ofShards(keys.group().id(), shards));
            }
        }
        Footprint all = routed;
        List<Relation> tables = new ArrayList<>(stage.tables());
        if (target != null) {
            tables.add(target.relation());
        }
        for (Relation table : tables) {
            if (table.placement() instanceof Placement.Sharded sharded
                    && !routed.groups().containsKey(sharded.group().id())) {
                all = all.and(Footprint.ofGroup(sharded.group().id()));
            }
        }
        return all;
    }
}
