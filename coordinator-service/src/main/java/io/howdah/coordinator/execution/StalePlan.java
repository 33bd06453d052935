package io.howdah.coordinator.execution;

/** The schema has changed since the plan was made. Nothing of it has run, so the statement can be planned again. */
public final class StalePlan extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public StalePlan() {
        super(null, null, false, false);
    }
}
