package io.howdah.coordinator.session.routine;

import io.howdah.coordinator.result.Result;
import io.howdah.model.Row;
import io.howdah.model.Spool;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** All that a statement has given. Many rows wait in a file. */
final class Rows implements AutoCloseable {
    /** A record with a field for each column. */
    final Type type;

    /** The count in its command tag. */
    final long count;

    final boolean hasResult;
    final boolean isQuery;

    private final Spool spool;

    Rows(Result result, Types types, boolean isQuery) {
        type = types.record(result.columns());
        spool = Spool.of(result::next);
        count = result.rowCount();
        this.isQuery = isQuery;
        hasResult = isQuery || !result.columns().isEmpty();
    }

    long size() {
        return spool.rows();
    }

    int width() {
        return type.knownFields().size();
    }

    /** All NULL if there is none. */
    List<Value> first() {
        return size() == 0
                ? new Value(type, null).fields()
                : values(Row.decode(spool.around(0).batch()).getFirst());
    }

    /** Stops when the reader returns false. */
    void forEachWhile(Predicate<List<Value>> reader) {
        for (Row row : spool.decoded()) {
            if (!reader.test(values(row))) {
                return;
            }
        }
    }

    private List<Value> values(Row row) {
        List<Value> values = new ArrayList<>(width());
        for (Type.Field field : type.knownFields()) {
            values.add(new Value(field.type(), row.nullable(values.size())));
        }
        return values;
    }

    @Override
    public void close() {
        spool.close();
    }
}
