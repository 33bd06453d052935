package io.howdah.coordinator.executor;

import io.howdah.coordinator.plan.Keys;
import io.howdah.coordinator.plan.Plan;
import io.howdah.coordinator.plan.Sites;
import io.howdah.coordinator.plan.Stage;
import io.howdah.model.Placement;
import io.howdah.model.ShardLock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out which shards a plan needs to stay where they are: those that its writing stages change, lock or read. */
final class ShardLocks {
    /** PostgreSQL's lock table is small. A transaction that needs more than this many locks whole groups. */
    private static final int MOST_SHARDS = 32;

    private ShardLocks() {}

    static List<ShardLock> of(Run run, Plan.Stages plan) {
        SortedMap<Integer, SortedSet<Integer>> byShard = new TreeMap<>();
        SortedSet<Integer> whole = new TreeSet<>();
        for (Stage stage : plan.stages()) {
            if (stage.role() == Stage.Role.READ && !stage.callsShardLocal()) {
                continue;
            }
            Stage.Target target = stage.target();
            Set<Integer> routed = new HashSet<>();
            if (stage.sites() instanceof Sites.Owners owners && (target == null || !target.movesKeys())) {
                for (Keys keys : owners.keys()) {
                    routed.add(keys.group().id());
                    byShard.computeIfAbsent(keys.group().id(), group -> new TreeSet<>())
                            .addAll(run.shards(keys));
                }
            }
            Stream.concat(stage.tables().stream(), Stream.ofNullable(target).map(Stage.Target::relation))
                    .forEach(table -> {
                        if (table.placement() instanceof Placement.Sharded sharded
                                && !routed.contains(sharded.group().id())) {
                            whole.add(sharded.group().id());
                        }
                    });
        }
        SortedMap<Integer, ShardLock> locks = new TreeMap<>();
        byShard.forEach((group, shards) -> {
            if (!whole.contains(group) && !shards.isEmpty()) {
                ShardLock lock = new ShardLock(group, shards);
                locks.put(group, run.transaction().locks().note(lock, MOST_SHARDS) ? lock : ShardLock.anyShard(group));
            }
        });
        whole.forEach(group -> locks.put(group, ShardLock.anyShard(group)));
        return List.copyOf(locks.values());
    }
}
