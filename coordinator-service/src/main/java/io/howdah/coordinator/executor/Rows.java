package io.howdah.coordinator.executor;

import io.howdah.model.RowBatch;
import org.jspecify.annotations.Nullable;

/** A stream of rows that is pulled, so that nothing runs further ahead of the client than a batch. */
interface Rows {
    /** The next rows, never none; or null at the end. */
    @Nullable
    RowBatch next();
}
