package io.howdah.coordinator.result;

/**
 * What a statement cost.
 *
 * @param workers workers that ran a task
 * @param tasks the plan's statements that ran on workers and segments
 * @param rowsToCoordinator rows that workers sent to the coordinator or the catalog
 * @param rowsShuffled rows sent to workers as a stage's input
 * @param segments foreign segments read
 */
public record QueryStats(
        int workers,
        int tasks,
        long rowsToCoordinator,
        long rowsShuffled,
        Merge merge,
        int segments,
        long rowsFromSegments) {
    public static final QueryStats NONE = new QueryStats(0, 0, 0, 0, Merge.NONE, 0, 0);

    /** How the workers' sorted streams became one. */
    public enum Merge {
        STREAMING,
        EAGER,
        NONE
    }
}
