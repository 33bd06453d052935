package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.format.BodyWriter;
import io.howdah.coordinator.frontend.rest.format.JsonEncoder;
import io.howdah.coordinator.frontend.rest.format.Values;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.result.ResultSink;
import io.howdah.model.RowBatch;
import io.howdah.model.Spool;
import java.util.ArrayList;
import java.util.List;

/** Keeps a batch's results until it has committed, because any of its statements can still undo them all. */
final class BatchResults implements ResultSink, AutoCloseable {
    private final Spool spool = new Spool();
    private final List<Ended> ended = new ArrayList<>();
    private List<ResultColumn> columns = List.of();

    /** @param endRow the number in the spool of the row after its last */
    private record Ended(List<ResultColumn> columns, long endRow, Summary summary) {}

    @Override
    public void columns(List<ResultColumn> columns) {
        this.columns = columns;
    }

    @Override
    public void rows(RowBatch rows) {
        spool.add(rows);
    }

    @Override
    public void end(Summary summary) {
        ended.add(new Ended(columns, spool.rows(), summary));
    }

    /** How many statements have ended, and so the index of the one that is running. */
    int count() {
        return ended.size();
    }

    void writeTo(BodyWriter out, Values values) {
        JsonEncoder encoder = JsonEncoder.document(out, values);
        out.write("{\"results\":[");
        long row = 0;
        for (int i = 0; i < ended.size(); i++) {
            Ended result = ended.get(i);
            out.write(i == 0 ? "" : ",");
            encoder.columns(result.columns());
            while (row < result.endRow()) {
                RowBatch rows = spool.around(row).batch();
                encoder.rows(rows);
                row += rows.count();
            }
            encoder.end(result.summary());
        }
        out.write("]}").drain();
    }

    @Override
    public void close() {
        spool.close();
    }
}
