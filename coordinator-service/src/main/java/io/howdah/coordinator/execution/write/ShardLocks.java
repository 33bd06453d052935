package io.howdah.coordinator.execution.write;

import io.howdah.coordinator.execution.PlanRun;
import io.howdah.coordinator.execution.stage.Footprints;
import io.howdah.model.Footprint;
import io.howdah.model.ShardLock;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;

/** Works out which shards a plan needs to stay where they are: those that its writing stages change, lock or read. */
final class ShardLocks {
    /** PostgreSQL's lock table is small. A transaction that needs more than this many locks whole groups. */
    private static final int MOST_SHARDS = 32;

    private ShardLocks() {}

    static List<ShardLock> of(PlanRun run, Plan.Stages plan) {
        Footprint needed = Footprint.NO_ROWS;
        for (Stage stage : plan.stages()) {
            if (stage.role() != Stage.Role.READ || stage.code().writes()) {
                needed = needed.and(Footprints.ofTables(run, stage));
            }
        }
        if (needed.groups().isEmpty()) {
            return List.of();
        }
        List<ShardLock> locks = new ArrayList<>();
        new TreeMap<>(needed.groups()).forEach((group, shards) -> {
            ShardLock lock = new ShardLock(group, new TreeSet<>(shards));
            boolean fits = shards.isEmpty() || run.transaction().locks().note(lock, MOST_SHARDS);
            locks.add(fits ? lock : ShardLock.anyShard(group));
        });
        return locks;
    }
}
