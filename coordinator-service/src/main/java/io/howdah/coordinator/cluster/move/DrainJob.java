package io.howdah.coordinator.cluster.move;

import io.howdah.coordinator.cluster.job.JobKind;
import io.howdah.coordinator.cluster.job.JobRun;
import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.membership.Worker;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import org.springframework.stereotype.Component;

/** Moves every shard off a worker, which gets no new ones from then on. */
@Component
public final class DrainJob implements JobKind<DrainJob.Request> {
    public record Request(String worker) {}

    @Override
    public String name() {
        return "drain";
    }

    @Override
    public String unit() {
        return "shards";
    }

    @Override
    public Class<Request> requestType() {
        return Request.class;
    }

    /** Refuses a drain that cannot succeed. */
    public static void check(Worker worker, List<Worker> all) {
        if (worker.state() == Worker.State.JOINING) {
            throw new SqlError(
                    SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "worker \"" + worker.name() + "\" has not joined yet");
        }
        if (all.stream().noneMatch(other -> other.takesShards() && other.id() != worker.id())) {
            throw new SqlError(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "no other worker can take the shards of \"" + worker.name() + "\"")
                    .withHint("Add a worker first.");
        }
    }

    @Override
    public void run(Request request, JobRun run) {
        // The lock waits for DDL that may be dealing shards to the worker, and later DDL sees its state.
        Worker worker = run.step(chore -> {
            List<Worker> all = chore.lockLayout();
            Worker found = Worker.named(request.worker(), all);
            check(found, all);
            chore.transaction()
                    .links()
                    .asSystem(
                            Server.CATALOG,
                            "UPDATE howdah.worker SET state = 'DRAINING' WHERE name = $1",
                            found.name());
            return found;
        });
        new Mover(run)
                .carryOut(run.step(chore -> MovePlan.toDrain(chore.transaction().links(), worker.id())));
    }
}
