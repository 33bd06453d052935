package io.howdah.coordinator.plan;

import io.howdah.coordinator.sql.Template;
import io.howdah.model.GroupLock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one statement runs. It is a value: good for any parameters, and for as long as the schema version holds.
 *
 * @param sessionValues a query for the catalog, whose one row gives further parameters such as now()
 * @param measurements the sizes and statistics that it reads, which are further parameters too
 */
public record Plan(@Nullable Template sessionValues, List<Measurement> measurements, Body body, Effects effects) {
    public Plan(@Nullable Template sessionValues, Body body, Effects effects) {
        this(sessionValues, List.of(), body, effects);
    }

    public sealed interface Body {}

    /** It needs no worker, so the catalog runs the user's own text. */
    public record OnCatalog() implements Body {}

    /** It runs whole on one worker if that one owns all the keys. {@code otherwise} is null if one must. */
    public record Routed(
            List<Keys> keys, Stages whole, @Nullable Body otherwise) implements Body {}

    /** A write that runs on all workers at once if it meets no lock, and otherwise takes its locks in worker order. */
    public record Optimistic(Stages direct, Stages ordered) implements Body {}

    /**
     * Steps that run one after another. The last gives the result.
     *
     * @param groupLocks what to take on the catalog first
     * @param note why the plan is not a cheaper one that the user asked for; or empty
     */
    public record Stages(List<Step> steps, List<GroupLock> groupLocks, String note) implements Body {
        public List<Stage> stages() {
            return steps.stream()
                    .flatMap(step -> switch (step) {
                        case Stage stage -> List.of(stage).stream();
                        case Step.Repeat repeat -> repeat.stages().stream();
                    })
                    .toList();
        }
    }

    /**
     * What a statement may do besides returning rows.
     *
     * @param command what a read-only transaction calls it in its refusal; empty if it allows it
     * @param writesCatalog whether it changes or locks rows on the catalog
     * @param runsUserCode whether it may run functions or triggers on the catalog that can do anything
     * @param unlogged the unlogged tables that it uses, other than local ones
     */
    public record Effects(
            String command,
            boolean writesCatalog,
            boolean writesReference,
            boolean usesSequences,
            boolean runsUserCode,
            List<String> unlogged) {}
}
