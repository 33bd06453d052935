package io.howdah.node.connection;

import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.pg.client.ResponseReader;
import io.howdah.rpc.Field;
import io.howdah.rpc.Reply;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What PostgreSQL has answered to a statement. Of several that share it, it keeps the last rows that any gave. */
public final class Results {
    private final ArrivedRows.Limit limit;
    private final Runnable onSignal;
    private @Nullable ArrivedRows rows;
    private @Nullable List<Field> fields;
    private List<Integer> parameterTypes = List.of();
    private long affected;
    private boolean described;
    private boolean ended;
    private boolean dropping;

    /** For a result that is returned whole. */
    public Results() {
        this(ArrivedRows.Limit.ALL_ROWS);
    }

    public Results(ArrivedRows.Limit limit) {
        this(limit, () -> {});
    }

    /** @param onSignal runs when the statement calls {@code howdah.signal()} */
    public Results(ArrivedRows.Limit limit, Runnable onSignal) {
        this.limit = limit;
        this.described = limit == ArrivedRows.Limit.ALL_ROWS;
        this.onSignal = onSignal;
    }

    /** Has the replies say what the columns are. */
    public Results described(boolean wanted) {
        described = wanted;
        return this;
    }

    /** @param columns null for a statement with no result */
    void start(@Nullable List<Field> columns) {
        ended = false;
        if (columns != null) {
            if (fields != null && rows != null) {
                rows.close();
                rows = null;
            }
            fields = columns;
        }
    }

    void takes(List<Integer> types) {
        parameterTypes = types;
    }

    void addRow(boolean copied, ResponseReader in) throws IOException {
        try {
            RowWriter row = dropping ? null : rows().next(in.left());
            if (row != null && copied) {
                in.line(row);
            } else if (row != null) {
                in.values(row);
            }
        } catch (SqlError e) {
            // The rest must still be read, to stay in step with the server.
            rows().fail(e);
        }
    }

    void signal() {
        onSignal.run();
    }

    void suspend() {
        ended = false;
    }

    void end(long count) {
        affected = count;
        ended = true;
    }

    private ArrivedRows rows() {
        if (rows == null) {
            rows = new ArrivedRows(limit);
        }
        return rows;
    }

    /** Sets the size at which a batch ends. */
    public void endBatchesAt(int bytes) {
        rows().endBatchesAt(bytes);
    }

    /** Whether there is a full batch, or a failure, to take from a statement that has not ended. */
    boolean hasBatch() {
        return !ended && !dropping && rows != null && rows.isReady();
    }

    /** How many rows are here to take. */
    public long count() {
        return rows == null ? 0 : rows.count();
    }

    /** Gives up the rows that are here, and those that are still to come. */
    public void close() {
        dropping = true;
        if (rows != null) {
            rows.close();
        }
    }

    /** Takes the next batch of rows. */
    public Reply reply() {
        Reply.Builder reply = Reply.newBuilder().setAffected(affected).setReturnsRows(fields != null);
        if (rows != null) {
            reply.setRows(rows.take().toRows());
        }
        if (fields != null && described) {
            reply.addAllFields(fields);
        }
        return reply.addAllParameterTypes(parameterTypes)
                .setDone(ended && count() == 0)
                .build();
    }
}
