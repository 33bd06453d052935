package io.howdah.coordinator.execution.explain;

import io.howdah.coordinator.execution.explain.Explanation.Movement;
import io.howdah.coordinator.execution.explain.Explanation.Part;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import java.util.List;

/** The name that EXPLAIN gives to a plan as a whole. */
enum PlanKind {
    CATALOG,
    ROUTED,
    PUSHED_DOWN,
    MOVED,
    GATHERED,
    COLOCATED,
    REPARTITIONED,
    THROUGH_THE_COORDINATOR,
    SHARD_BY_SHARD;

    /** For a plan that is not routed. {@code parts} describe the stages. */
    static PlanKind of(List<Stage> stages, List<Part> parts) {
        for (int i = 0; i < stages.size(); i++) {
            Stage.Target target = stages.get(i).target();
            if (target != null && target.counted() && target.command().equals("INSERT")) {
                return ofInsert(stages.subList(0, i + 1), parts);
            }
        }
        List<Movement> movements =
                parts.stream().map(part -> part.output().movement()).toList();
        if (movements.contains(Movement.GATHER)) {
            return GATHERED;
        }
        return movements.stream().anyMatch(PlanKind::leavesServer) ? MOVED : PUSHED_DOWN;
    }

    /** It goes by the way that the new rows take to the last of these stages, which inserts them. */
    private static PlanKind ofInsert(List<Stage> stages, List<Part> parts) {
        if (stages.getLast().sites() instanceof Sites.Shards) {
            return SHARD_BY_SHARD;
        }
        PlanKind kind = COLOCATED;
        for (int i = 0; i < stages.size() - 1; i++) {
            Movement movement = parts.get(i).output().movement();
            boolean onCatalog = stages.get(i).sites() instanceof Sites.Catalog;
            if (movement == Movement.GATHER || (onCatalog && movement == Movement.REPARTITION)) {
                return THROUGH_THE_COORDINATOR;
            }
            if (!onCatalog && leavesServer(movement)) {
                kind = REPARTITIONED;
            }
        }
        return kind;
    }

    private static boolean leavesServer(Movement movement) {
        return switch (movement) {
            case GATHER, BROADCAST, REPARTITION, SINGLE -> true;
            case NONE, RESULT, STEP, KEEP, RETURN -> false;
        };
    }
}
