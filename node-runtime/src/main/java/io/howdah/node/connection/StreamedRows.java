package io.howdah.node.connection;

import io.howdah.model.SqlError;
import io.howdah.rpc.Reply;

/** The rows of a statement that runs to its end. They are read only when asked for, so a slow reader slows the server. */
public final class StreamedRows {
    private final Backend backend;
    private final Results results;
    private boolean running = true;

    public StreamedRows(Backend backend, Call call, ArrivedRows.Limit limit) {
        this.backend = backend;
        this.results = backend.pipeline().send(call, new Results(limit));
    }

    /** The cheapest form for many rows, since they come as the lines of a batch. */
    public static Call copyOf(String query) {
        return Call.once("COPY (" + query + "\n) TO STDOUT");
    }

    /** Waits until there are so many bytes of rows, or all. */
    public void await(int bytes) {
        results.endBatchesAt(bytes);
        try {
            backend.pipeline().await(results);
        } finally {
            running = !backend.pipeline().isEmpty();
        }
    }

    public Reply take() {
        return results.reply().toBuilder().clearAffected().build();
    }

    /** Whether the connection can do nothing else. */
    public boolean isRunning() {
        return running;
    }

    /** Only an error can stop the statement, and that aborts its transaction. */
    public void close() {
        results.close();
        if (running && !backend.pipeline().isEmpty()) {
            try {
                backend.cancel();
            } finally {
                dropRest();
            }
        }
        running = false;
    }

    private void dropRest() {
        try {
            backend.pipeline().await();
        } catch (SqlError cancelled) {
            // The caller wants no more of this statement.
        }
    }
}
