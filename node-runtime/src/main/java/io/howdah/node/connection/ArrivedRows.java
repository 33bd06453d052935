package io.howdah.node.connection;

import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.Spool;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have come from PostgreSQL and have not been taken yet. A fetch asks for a number of rows whose sizes
 * nobody knows, so what one batch cannot hold waits in a spool.
 */
public final class ArrivedRows {
    /** A row of 64 MB is within it even if each of its bytes needs an escape. */
    private static final int MOST_BYTES = 130 << 20;

    /** What {@link #MOST_BYTES} applies to. */
    public enum Limit {
        /** Rows for a client. */
        EACH_ROW,
        /** A result that is taken as one batch. */
        ALL_ROWS,
        /** Rows for another server: whatever is stored must be able to move. */
        NONE
    }

    private final Limit limit;
    private final RowWriter last = new RowWriter();
    private @Nullable Spool earlier;
    private long taken;
    private int batchBytes = 2 * RowWriter.BATCH_BYTES;
    private @Nullable SqlError failure;

    public ArrivedRows(Limit limit) {
        this.limit = limit;
    }

    /** Sets the size at which a batch ends. */
    public void endBatchesAt(int bytes) {
        batchBytes = bytes;
    }

    /** Where to write a row of about so many bytes; null if it is to be dropped. */
    @Nullable
    RowWriter next(int bytes) {
        if (failure != null) {
            return null;
        }
        if (limit == Limit.EACH_ROW && bytes > MOST_BYTES) {
            throw tooLarge("a row of " + bytes + " bytes");
        }
        if (limit == Limit.ALL_ROWS && (long) last.size() + bytes > MOST_BYTES) {
            throw tooLarge("a result");
        }
        if (limit != Limit.ALL_ROWS && last.size() >= batchBytes) {
            earlier = earlier == null ? new Spool() : earlier;
            earlier.add(last.take());
        }
        return last;
    }

    private static SqlError tooLarge(String what) {
        return new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, what + " is too large to return")
                .withHint("The limit is " + (MOST_BYTES >> 20)
                        + " MB of text, with the keys that it is sorted by. Read the value in parts, with substr().");
    }

    /** Drops the rows that are here and those that are still to come. */
    void fail(SqlError why) {
        failure = why;
        close();
    }

    /** Whether there is a full batch, or a failure, to take. */
    boolean isReady() {
        return failure != null || last.size() >= batchBytes;
    }

    long count() {
        return last.rows() + (earlier == null ? 0 : earlier.rows() - taken);
    }

    /** The next batch, which is empty only if no rows are left. */
    public RowBatch take() {
        if (failure != null) {
            throw failure;
        }
        if (earlier == null) {
            return last.take();
        }
        RowBatch batch = earlier.around(taken).batch();
        taken += batch.count();
        if (taken == earlier.rows()) {
            close();
        }
        return batch;
    }

    void close() {
        Spool spool = earlier;
        earlier = null;
        taken = 0;
        if (spool != null) {
            spool.close();
        }
    }
}
