package io.howdah.coordinator.executor;

import io.howdah.coordinator.plan.Keys;
import io.howdah.coordinator.plan.Sites;
import io.howdah.coordinator.plan.Stage;
import io.howdah.coordinator.transaction.ServerEffects;
import io.howdah.coordinator.transaction.ServerEffects.Code;
import io.howdah.model.Footprint;
import io.howdah.model.Placement;
import java.util.List;
import java.util.stream.Stream;

/** Works out which rows a stage can reach on a worker. Whoever changes a reference table counts as changing all. */
final class Footprints {
    private Footprints() {}

    static Footprint of(Run run, Stage stage) {
        return stage.runsCode() ? Footprint.EVERYTHING : ofTables(run, stage);
    }

    static ServerEffects effects(Stage stage, Footprint footprint) {
        boolean changes = stage.callsShardLocal()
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
    static Footprint ofTables(Run run, Stage stage) {
        Stage.Target target = stage.target();
        Footprint routed = Footprint.NO_ROWS;
        if (stage.sites() instanceof Sites.Owners owners && (target == null || !target.movesKeys())) {
            for (Keys keys : owners.keys()) {
                List<Integer> shards = run.shards(keys);
                routed = shards.isEmpty()
                        ? routed
                        : routed.and(Footprint.ofShards(keys.group().id(), shards));
            }
        }
        Footprint all = routed;
        for (var table : Stream.concat(
                        stage.tables().stream(), Stream.ofNullable(target).map(Stage.Target::relation))
                .toList()) {
            if (table.placement() instanceof Placement.Sharded sharded
                    && !routed.groups().containsKey(sharded.group().id())) {
                all = all.and(Footprint.ofGroup(sharded.group().id()));
            }
        }
        return all;
    }
}
