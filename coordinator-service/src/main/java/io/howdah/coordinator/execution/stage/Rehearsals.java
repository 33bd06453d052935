package io.howdah.coordinator.execution.stage;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.transaction.link.Links;
import io.howdah.coordinator.transaction.link.Op;
import io.howdah.coordinator.transaction.link.TaskSql;
import io.howdah.model.SqlError;
import io.howdah.planner.plan.Plan;
import io.howdah.planner.plan.Sites;
import io.howdah.planner.plan.Stage;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Gets the servers' real plans for EXPLAIN ANALYZE. PostgreSQL gives a statement's rows or its measured plan, and never both. So each
 * task first runs under EXPLAIN, on its real inputs, and is undone.
 */
public final class Rehearsals {
    private final String command;
    private final boolean catalogLeavesTraces;
    private final IdentityHashMap<Stage, List<TaskPlan>> plans = new IdentityHashMap<>();
    private long nanos;

    /** @param output what EXPLAIN gave there */
    public record TaskPlan(Server server, String output, long nanos) {}

    /** @param command EXPLAIN with its options */
    public Rehearsals(String command, Plan.Effects effects) {
        this.command = command;
        this.catalogLeavesTraces = effects.usesSequences() || effects.runsUserCode();
    }

    /** Empty if the stage could not be run twice, or did not run. */
    public List<TaskPlan> of(Stage stage) {
        return plans.getOrDefault(stage, List.of());
    }

    /** How long they have made the statement take. */
    public long nanos() {
        return nanos;
    }

    /** Under EXPLAIN, a lender's rights would apply to the user's own expressions too. */
    boolean wants(Stage stage) {
        return !plans.containsKey(stage)
                && stage.rights().isEmpty()
                && stage.calls() == null
                && !stage.runsCode()
                && !stage.code().writes()
                && !(stage.sites() instanceof Sites.Shards)
                && !(stage.sites() instanceof Sites.Catalog && catalogLeavesTraces);
    }

    String command() {
        return command;
    }

    /** The servers must have nothing queued that the real run needs. */
    void run(Links links, Stage stage, Collection<Server> servers, TaskSql explain) {
        long start = System.nanoTime();
        plans.put(
                stage,
                links.inParallel(servers, server -> task(links, server, explain)).stream()
                        .flatMap(Optional::stream)
                        .toList());
        nanos += System.nanoTime() - start;
    }

    /** If the fault is the statement's, the real run will tell. */
    private static Optional<TaskPlan> task(Links links, Server server, TaskSql explain) {
        try {
            return Optional.of(links.inspect(server, () -> {
                long start = System.nanoTime();
                String output = links.call(server, List.of(Op.query(explain))).rows().stream()
                        .map(row -> row.text(0))
                        .collect(Collectors.joining("\n"));
                return new TaskPlan(server, output, System.nanoTime() - start);
            }));
        } catch (SqlError e) {
            links.cancellation().check();
            if (e.sqlState().matches("(08|40|53|57).*")) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
