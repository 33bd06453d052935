package io.howdah.node.connection;

import io.howdah.model.SqlError;
import io.howdah.rpc.Reply;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;

/** Keeps the last result of one round trip. Its rows come past the driver, which hands over none. */
public final class Results extends ResultHandlerBase {
    /** The SQLSTATE of the notice that {@code howdah.signal()} raises. */
    private static final String SIGNAL = "HD001";

    private final Reply.Builder reply = Reply.newBuilder();
    private final ArrivedRows.Limit limit;
    private final Runnable onSignal;
    private @Nullable RowIntake intake;
    private @Nullable Notices notices;
    private ArrivedRows arriving;
    private @Nullable ArrivedRows rows;
    private long count;
    private @Nullable ResultCursor rest;
    private Field[] fields = {};

    /** For a result that is returned whole. */
    public Results() {
        this(ArrivedRows.Limit.ALL_ROWS, () -> {});
    }

    public Results(ArrivedRows.Limit limit) {
        this(limit, () -> {});
    }

    public Results(ArrivedRows.Limit limit, Runnable onSignal) {
        this.limit = limit;
        this.onSignal = onSignal;
        this.arriving = new ArrivedRows(limit);
    }

    /** Takes the rows that the connection gets during the round trip. */
    void receive(Backend.Memory memory, PostgresErrors.Action roundTrip) {
        RowIntake from = memory.intake;
        notices = memory.notices;
        intake = from;
        from.sendRowsTo(arriving);
        try {
            PostgresErrors.run(roundTrip);
        } catch (SqlError e) {
            arriving.close();
            throw e;
        } finally {
            from.sendRowsTo(null);
        }
    }

    @Override
    public void handleResultRows(Query query, Field[] fields, List<Tuple> tuples, @Nullable ResultCursor cursor) {
        this.fields = fields;
        rows = arriving;
        arriving = new ArrivedRows(limit);
        Objects.requireNonNull(intake).sendRowsTo(arriving);
        count = rows.count();
        reply.setReturnsRows(true).setAffected(count);
        rest = cursor;
    }

    @Override
    public void handleCommandStatus(String status, long updateCount, long insertOid) {
        reply.setAffected(updateCount);
    }

    @Override
    public void handleWarning(SQLWarning warning) {
        if (SIGNAL.equals(warning.getSQLState())) {
            onSignal.run();
        }
        Objects.requireNonNull(notices).add(warning);
        PostgresErrors.refusalIn(warning).ifPresent(this::handleError);
    }

    /** The portal that has further rows, if the fetch stopped short. */
    public @Nullable ResultCursor rest() {
        return rest;
    }

    /** How many rows came. */
    public long count() {
        return count;
    }

    /** Whether some are left for another {@link #reply}. */
    public boolean hasMore() {
        return rows != null && rows.count() > 0;
    }

    /** Gives up the rows that are left, here and in the portal. */
    public void close() {
        if (rows != null) {
            rows.close();
        }
        if (rest != null) {
            rest.close();
        }
    }

    /** Takes the next batch of rows. */
    public Reply reply() {
        reply.clearFields();
        for (Field field : fields) {
            reply.addFieldsBuilder()
                    .setName(field.getColumnLabel())
                    .setType(field.getOID())
                    .setLength(field.getLength())
                    .setModifier(field.getMod())
                    .setTable(field.getTableOid())
                    .setPosition(field.getPositionInTable());
        }
        // Only a copy gets the rows, so that this keeps none that were taken.
        Reply.Builder batch = reply.clone();
        if (rows != null) {
            batch.setRows(rows.take().toRows());
        }
        return batch.setDone(rest == null && !hasMore()).build();
    }
}
