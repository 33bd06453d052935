package io.howdah.coordinator.executor;

/** A row that a statement has locked no longer has the values that something was computed from. */
final class RowChanged extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
