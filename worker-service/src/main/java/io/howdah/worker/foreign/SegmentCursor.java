package io.howdah.worker.foreign;

import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Pipeline;
import io.howdah.node.connection.Results;
import io.howdah.rpc.Reply;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A query's rows on a segment, between whose batches the connection is free for other statements. */
final class SegmentCursor {
    private static final int FIRST_ROWS = 100;
    private static final int MOST_ROWS = 100_000;

    private final SegmentTransaction transaction;
    private final Map<String, String> settings;
    private final String name;
    private @Nullable String undeclared;
    private Results fetched = new Results();
    private boolean exhausted;
    private long rows;
    private long bytes;

    SegmentCursor(SegmentTransaction transaction, Map<String, String> settings, String sql) {
        this.transaction = transaction;
        this.settings = settings;
        this.name = transaction.newCursor();
        this.undeclared = sql;
    }

    Reply fetch(int batchBytes) {
        if (fetched.count() == 0) {
            long wanted = bytes == 0 ? FIRST_ROWS : Math.clamp(batchBytes * rows / bytes, 1, MOST_ROWS);
            Pipeline pipeline = transaction.step(settings);
            if (undeclared != null) {
                pipeline.send(Call.once("DECLARE " + name + " NO SCROLL CURSOR FOR " + undeclared), new Results());
                undeclared = null;
            }
            fetched = pipeline.send(
                    Call.once("FETCH " + wanted + " FROM " + name), new Results(ArrivedRows.Limit.EACH_ROW));
            pipeline.await();
            exhausted = fetched.count() < wanted;
        }
        Reply batch = fetched.reply();
        rows += batch.getRows().getCount();
        bytes += batch.getRows().getData().size();
        return batch.toBuilder()
                .clearAffected()
                .setDone(exhausted && fetched.count() == 0)
                .build();
    }

    void close() {
        fetched.close();
        transaction.closeCursor(name);
    }
}
