package io.howdah.coordinator.session.cursor;

import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.Bytes;
import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.Spool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's rows by number, counted from 0. It reads them only as they are asked for. */
final class CursorRows implements AutoCloseable {
    private final Result source;
    private final Spool spool = new Spool();
    private boolean keeps;
    /** The number of the spool's first row. */
    private long firstKept;

    private long read;
    private boolean ended;
    private Page page = new Page(0, RowBatch.EMPTY);

    /** @param keeps whether rows that were passed may be asked for again */
    CursorRows(Result source, boolean keeps) {
        this.source = source;
        this.keeps = keeps;
    }

    /** One batch, with the place of each of its rows. */
    static final class Page {
        private final long first;
        private final RowBatch batch;
        private final int[] starts;

        private Page(long first, RowBatch batch) {
            this.first = first;
            this.batch = batch;
            this.starts = new int[batch.count() + 1];
            Bytes bytes = batch.bytes();
            for (int at = 0, row = 0; at < bytes.length(); at++) {
                if (bytes.at(at) == '\n') {
                    starts[++row] = at + 1;
                }
            }
        }

        long first() {
            return first;
        }

        /** The number after its last row's. */
        long end() {
            return first + batch.count();
        }

        /** The rows from {@code from} up to, but not including, {@code to}. */
        RowBatch rows(long from, long to) {
            return new RowBatch(
                    batch.bytes().slice(starts[(int) (from - first)], starts[(int) (to - first)]), (int) (to - from));
        }

        /** The same rows, last first. */
        RowBatch reversed(long from, long to) {
            RowWriter reversed = new RowWriter();
            for (long row = to; row > from; row--) {
                reversed.lines(rows(row - 1, row));
            }
            return reversed.take();
        }
    }

    List<ResultColumn> columns() {
        return source.columns();
    }

    QueryStats stats() {
        return source.stats();
    }

    /** The page with this row, or null if the query has fewer. */
    @Nullable
    Page around(long row) {
        if (countUpTo(row + 1) <= row) {
            return null;
        }
        if (row < page.first() || row >= page.end()) {
            Spool.Slice slice = spool.around(row - firstKept);
            page = new Page(firstKept + slice.firstRow(), slice.batch());
        }
        return page;
    }

    /** How many rows the query has, or {@code most} if that is fewer. */
    long countUpTo(long most) {
        while (read < most && !ended) {
            RowBatch batch = source.next();
            ended = batch == null;
            if (batch != null) {
                if (keeps) {
                    spool.add(batch);
                } else {
                    page = new Page(read, batch);
                }
                read += batch.count();
            }
        }
        return Math.min(read, most);
    }

    /** Stores the rows that are still to come, so that the query's transaction may end. */
    void storeRest() {
        if (!keeps) {
            keeps = true;
            firstKept = page.first();
            spool.add(page.batch);
        }
        countUpTo(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        try (spool) {
            source.close();
        }
    }
}
