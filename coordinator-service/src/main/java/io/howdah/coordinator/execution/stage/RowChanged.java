package io.howdah.coordinator.execution.stage;

/** A row that a statement has locked no longer has the values that something was computed from. */
public final class RowChanged extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
