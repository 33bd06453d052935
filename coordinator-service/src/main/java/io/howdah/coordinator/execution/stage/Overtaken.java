package io.howdah.coordinator.execution.stage;

/** A commit got between tasks that took their own snapshots. What they did must be undone, and done again with more care. */
public final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1;

    Overtaken() {
        super(null, null, false, false);
    }
}
