package io.howdah.coordinator.session.cursor;

import com.google.common.base.Splitter;
import io.howdah.coordinator.result.QueryStats;
import io.howdah.coordinator.result.Result;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.model.RowBatch;
import io.howdah.model.RowReader;
import io.howdah.model.RowWriter;
import io.howdah.model.Spool;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cursor's result, without the output that {@code CursorPositions} may have added. That is kept aside. */
final class RowPositions implements Result {
    private final Result source;
    private final Spool positions = new Spool();

    RowPositions(Result source) {
        this.source = source;
    }

    /** @param row counted from 0 */
    List<Cursor.Position> of(long row) {
        if (row >= positions.rows()) {
            return List.of();
        }
        Spool.Slice slice = positions.around(row);
        RowReader reader = slice.batch().reader();
        for (long at = slice.firstRow(); at <= row; at++) {
            reader.next();
        }
        return Splitter.on(';')
                .omitEmptyStrings()
                .splitToStream(Objects.requireNonNull(reader.text(0)))
                .map(Splitter.on(' ')::splitToList)
                .map(parts -> new Cursor.Position(
                        Long.parseLong(parts.get(0)), parts.get(1), parts.get(2), parts.get(3), parts.get(4)))
                .toList();
    }

    @Override
    public @Nullable RowBatch next() {
        RowBatch batch = source.next();
        int width = columns().size();
        if (batch == null || width == 0) {
            return batch;
        }
        RowWriter own = new RowWriter();
        RowWriter added = new RowWriter();
        for (RowReader reader = batch.reader(); reader.next(); ) {
            if (reader.fieldCount() == width) {
                return batch;
            }
            own.fields(reader, 0, width).endRow();
            added.fields(reader, width, width + 1).endRow();
        }
        positions.add(added.take());
        return own.take();
    }

    @Override
    public List<ResultColumn> columns() {
        return source.columns();
    }

    @Override
    public long rowCount() {
        return source.rowCount();
    }

    @Override
    public QueryStats stats() {
        return source.stats();
    }

    @Override
    public boolean wrote() {
        return source.wrote();
    }

    @Override
    public void close() {
        try (positions) {
            source.close();
        }
    }
}
