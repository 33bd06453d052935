package io.howdah.coordinator.cluster.move;

import io.howdah.coordinator.cluster.inventory.Group;
import io.howdah.coordinator.cluster.inventory.Inventory;
import io.howdah.coordinator.cluster.inventory.Size;
import io.howdah.coordinator.cluster.job.JobKind;
import io.howdah.coordinator.cluster.job.JobRun;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Moves one shard, with the rows of every table of its group. */
@Component
public final class MoveJob implements JobKind<MoveJob.Request> {
    /** @param to a worker's name */
    public record Request(int group, int shard, String to) {}

    @Override
    public String name() {
        return "move";
    }

    @Override
    public String unit() {
        return "shards";
    }

    @Override
    public Class<Request> requestType() {
        return Request.class;
    }

    /** Finds the destination, and refuses one that takes no shards. */
    public static Worker destination(Request request, List<Worker> workers) {
        Worker to = Worker.named(request.to(), workers);
        if (!to.takesShards()) {
            throw new SqlError(
                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "worker \"" + to.name() + "\" takes no shards while it is "
                            + to.state().name().toLowerCase(Locale.ROOT));
        }
        return to;
    }

    @Override
    public void run(Request request, JobRun run) {
        run.startOver(0);
        new Mover(run).carryOut(run.step(chore -> plan(chore.transaction().links(), request)));
    }

    private static MovePlan plan(Links links, Request request) {
        int to = destination(request, links.cluster().refresh()).id();
        Group group = new Inventory(links)
                .group(request.group())
                .orElseThrow(() -> new SqlError(
                        SqlState.UNDEFINED_OBJECT, "colocation group " + request.group() + " no longer exists"));
        int from = group.shards().owners().get(request.shard());
        return new MovePlan(
                from == to ? List.of() : List.of(new Move(group.id(), request.shard(), from, to, Size.ZERO)), Map.of());
    }
}
