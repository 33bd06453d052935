package io.howdah.coordinator.cluster.monitor;

import io.howdah.model.Logs;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;

/** How a statement ended. Users can raise any SQLSTATE, so those would make labels without bound. */
enum Outcome {
    OK,
    /** The statement's own fault. */
    ERROR,
    CANCELLED,
    /** A serialization failure, for the client to try again. */
    CONFLICT,
    DEADLOCK,
    /** A server is down, full or broken. */
    FAULT;

    static Outcome of(SqlError error) {
        return switch (error.sqlState()) {
            case SqlState.QUERY_CANCELED -> CANCELLED;
            case SqlState.SERIALIZATION_FAILURE -> CONFLICT;
            case SqlState.DEADLOCK_DETECTED -> DEADLOCK;
            default -> Logs.concernsOperator(error.sqlState()) ? FAULT : ERROR;
        };
    }
}
