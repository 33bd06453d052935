package io.howdah.node;

import io.howdah.model.RowWriter;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Rows;
import java.sql.SQLWarning;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;

/** Keeps the last result of one round trip, without decoding its values. */
final class Results extends ResultHandlerBase {
    /** The SQLSTATE of the notice that {@code howdah.signal()} raises. */
    private static final String SIGNAL = "HD001";

    private final Reply.Builder reply = Reply.newBuilder();
    private final Runnable onSignal;
    private @Nullable ResultCursor rest;
    private Field[] fields = {};

    Results() {
        this(() -> {});
    }

    Results(Runnable onSignal) {
        this.onSignal = onSignal;
    }

    @Override
    public void handleResultRows(Query query, Field[] fields, List<Tuple> tuples, @Nullable ResultCursor cursor) {
        this.fields = fields;
        reply.setReturnsRows(true);
        RowWriter rows = new RowWriter();
        for (Tuple tuple : tuples) {
            for (int field = 0; field < tuple.fieldCount(); field++) {
                rows.value(tuple.get(field));
            }
            rows.endRow();
        }
        reply.setRows(rows.take().toRows()).setAffected(tuples.size());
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
        PostgresErrors.refusalIn(warning).ifPresent(this::handleError);
    }

    /** The portal that has further rows, if the fetch stopped short. */
    @Nullable
    ResultCursor rest() {
        return rest;
    }

    Rows rows() {
        return reply.getRows();
    }

    Reply reply() {
        reply.clearFields();
        for (Field field : fields) {
            reply.addFieldsBuilder().setName(field.getColumnLabel()).setType(field.getOID());
        }
        return reply.setDone(rest == null).build();
    }
}
