package io.howdah.coordinator.cluster.monitor;

/** How a statement ran, as metrics and logs name it. */
public enum StatementKind {
    CATALOG,
    ROUTED,
    PUSHED_DOWN,
    MOVED,
    GATHERED,
    LOAD,
    /** It ran no plan: DDL, SET, COMMIT and the like, or a statement that failed before it had one. */
    OTHER
}
