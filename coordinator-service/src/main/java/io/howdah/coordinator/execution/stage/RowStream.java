package io.howdah.coordinator.execution.stage;

import io.howdah.model.RowBatch;
import org.jspecify.annotations.Nullable;

/** A stream of rows that is pulled, so that nothing runs further ahead of the client than a batch. */
public interface RowStream {
    /** The next rows, never none; or null at the end. */
    @Nullable
    RowBatch next();
}
