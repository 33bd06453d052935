package io.howdah.coordinator.result;

import io.howdah.model.RowBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement's outcome, whose rows may still be on their way. */
public interface Result extends AutoCloseable {
    List<ResultColumn> columns();

    /** The next rows, never none; or null at the end. */
    @Nullable
    RowBatch next();

    /** The rows returned or, for a statement with no result, changed. It is final at the end. */
    long rowCount();

    QueryStats stats();

    /** Whether the statement changed something, so that its rows are true only once it has committed. */
    boolean wrote();

    /** Stops whatever is still running. */
    @Override
    void close();

    /** Reads it to its end without keeping the rows, and returns its row count. */
    default long drain() {
        RowBatch batch;
        do {
            batch = next();
        } while (batch != null);
        return rowCount();
    }

    static Result none() {
        return count(0);
    }

    static Result count(long rowCount) {
        return new Complete(List.of(), RowBatch.EMPTY, rowCount);
    }

    static Result of(List<ResultColumn> columns, RowBatch rows) {
        return new Complete(columns, rows, rows.count());
    }

    /** A small result that is all here. */
    final class Complete implements Result {
        private final List<ResultColumn> columns;
        private final long rowCount;
        private @Nullable RowBatch rows;

        private Complete(List<ResultColumn> columns, RowBatch rows, long rowCount) {
            this.columns = columns;
            this.rows = rows.count() == 0 ? null : rows;
            this.rowCount = rowCount;
        }

        @Override
        public List<ResultColumn> columns() {
            return columns;
        }

        @Override
        public @Nullable RowBatch next() {
            RowBatch next = rows;
            rows = null;
            return next;
        }

        @Override
        public long rowCount() {
            return rowCount;
        }

        @Override
        public QueryStats stats() {
            return QueryStats.NONE;
        }

        @Override
        public boolean wrote() {
            return true;
        }

        @Override
        public void close() {}
    }
}
