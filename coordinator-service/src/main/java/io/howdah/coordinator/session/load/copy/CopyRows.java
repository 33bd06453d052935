package io.howdah.coordinator.session.load.copy;

import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadBatch;
import java.io.IOException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The client's data, cut into rows for the workers. A row stays in the client's format, and its worker reads its values.
 * So the workers find nearly all that can be wrong, and a row whose key is not valid may go to any of them.
 */
abstract sealed class CopyRows permits TextRows, BinaryRows {
    private @Nullable LineError fault;

    /** @param keys gives each row's key as text */
    record Batch(LoadBatch rows, IntFunction<@Nullable String> keys) {}

    /** The next rows, or null at the end. A fault in the data is thrown only after the rows that come before it. */
    final @Nullable Batch next() throws IOException {
        LoadBatch rows = new LoadBatch(null);
        boolean more = true;
        try {
            while (fault == null && more && !rows.isFull()) {
                more = read(rows);
            }
        } catch (LineError e) {
            fault = e;
        }
        if (rows.count() > 0) {
            return prepare(rows);
        }
        if (fault != null) {
            throw fault;
        }
        return null;
    }

    /** For a fault in rows that have been read, which therefore comes before any that reading has met. */
    final void stopWith(LineError earlier) {
        fault = earlier;
    }

    /** Adds one row, or returns false at the end. */
    abstract boolean read(LoadBatch rows) throws IOException;

    abstract Batch prepare(LoadBatch rows);

    /** What each worker gets before its rows. */
    abstract LoadBatch opening();

    /** What the client wrote of a line that a worker shows in an error. */
    String asWritten(String shown) {
        return shown;
    }

    /** Comes once all rows are stored. */
    void finish() {}
}
