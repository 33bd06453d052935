package io.howdah.coordinator.result;

import io.howdah.model.RowBatch;
import java.util.List;

/**
 * Takes results as they come: for each, its columns, any number of batches, and its end. A call that blocks slows the
 * statement, and one that throws cancels it. A failure may come between any two calls.
 */
public interface ResultSink {
    /** Starts a result. A statement that returns nothing has no columns and no batches. */
    void columns(List<ResultColumn> columns);

    /** Never empty. */
    void rows(RowBatch rows);

    /** For a request's last result outside a transaction block, this comes after the commit. */
    void end(Summary summary);

    /** @param commandTag as PostgreSQL gives it, with its count */
    record Summary(long rowCount, String commandTag, List<ServerNotice> notices, QueryStats stats) {}
}
