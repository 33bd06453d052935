package io.howdah.node.exchange;

import io.howdah.model.RowBatch;
import io.howdah.model.RowWriter;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.connection.Call;
import io.howdah.rpc.Input;
import io.howdah.rpc.Parameter;
import io.howdah.rpc.Sql;
import io.howdah.rpc.SqlPart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The rows that were sent to one lease. A few stay in memory and go into the reading statement's text; more go to a
 * scratch table. Stages run one after another, so only one input is filling at a time.
 */
public final class Inputs {
    private static final int INLINE_ROWS = 1000;
    /** Rows that are looked up one by one need an index sooner. */
    private static final int INLINE_ROWS_TO_LOOK_UP = 50;

    /** A plan that PostgreSQL keeps expects about ten rows from a parameter. */
    private static final int BOUND_ROWS = 32;

    private sealed interface Complete {}

    private record Few(RowBatch rows) implements Complete {}

    private record Many(String query) implements Complete {}

    private final Scratch scratch;
    private final int readerPid;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Integer, Complete> complete = new HashMap<>();
    private final List<String> tables = new ArrayList<>();
    private final RowWriter buffered = new RowWriter();
    private @Nullable Input filling;
    private Scratch.@Nullable Load load;
    private boolean closed;

    public Inputs(Scratch scratch, int readerPid) {
        this.scratch = scratch;
        this.readerPid = readerPid;
    }

    public void add(Input input, RowBatch rows) {
        lock.lock();
        try {
            if (closed || complete.containsKey(input.getId())) {
                throw new SqlError(SqlState.QUERY_CANCELED, "rows arrived for a statement that has ended");
            }
            if (filling != null && filling.getId() != input.getId()) {
                completeFilling();
            }
            filling = input;
            if (load == null
                    && buffered.size() + rows.bytes().length() < RowWriter.BATCH_BYTES
                    && buffered.rows() + rows.count()
                            <= (input.getIndexCount() > 0 ? INLINE_ROWS_TO_LOOK_UP : INLINE_ROWS)) {
                buffered.lines(rows);
                return;
            }
            if (load == null) {
                load = scratch.create(readerPid, input);
                load.write(buffered.take());
            }
            load.write(rows);
        } finally {
            lock.unlock();
        }
    }

    /** The statement, with a query in place of each input. An input that got no rows is empty. */
    public Call resolve(Sql sql) {
        if (sql.getPartsCount() == 1 && sql.getParts(0).hasText()) {
            return new Call(sql.getParts(0).getText(), sql.getParametersList(), sql.getPrepare(), sql.getMeaning());
        }
        List<Parameter> parameters = new ArrayList<>(sql.getParametersList());
        boolean prepare = sql.getPrepare();
        StringBuilder text = new StringBuilder();
        for (SqlPart part : sql.getPartsList()) {
            switch (part.hasInput() ? read(part.getInput()) : null) {
                case null -> text.append(part.getText());
                case Few(RowBatch rows)
                when sql.getPrepare() ->
                    text.append(InputSql.inline(part.getInput(), rows, array -> {
                        parameters.add(Steps.parameter(array));
                        return "$" + parameters.size();
                    }));
                case Few(RowBatch rows) -> text.append(InputSql.inline(part.getInput(), rows));
                case Many(String query) -> {
                    text.append(query);
                    prepare = false;
                }
            }
        }
        return new Call(text.toString(), parameters, prepare, sql.getMeaning());
    }

    private Complete read(Input input) {
        lock.lock();
        try {
            if (filling != null && filling.getId() == input.getId()) {
                completeFilling();
            }
            return complete.computeIfAbsent(input.getId(), id -> new Few(RowBatch.EMPTY));
        } finally {
            lock.unlock();
        }
    }

    private void completeFilling() {
        Input input = filling;
        Scratch.Load finishing = load;
        filling = null;
        load = null;
        if (input != null && finishing == null) {
            RowBatch rows = buffered.take();
            complete.put(
                    input.getId(), rows.count() <= BOUND_ROWS ? new Few(rows) : new Many(InputSql.inline(input, rows)));
        } else if (input != null && finishing != null) {
            complete.put(input.getId(), new Many(InputSql.select(input, finishing.finish())));
            tables.add(finishing.table());
        }
    }

    /** Frees an input's memory. Its table, if it has one, is locked until the transaction ends. */
    public void forget(int id) {
        lock.lock();
        try {
            complete.remove(id);
            if (filling != null && filling.getId() == id) {
                abandonFilling();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Drops everything, when the transaction has ended. */
    public void clear(boolean forGood) {
        lock.lock();
        try {
            closed = forGood;
            abandonFilling();
            complete.clear();
            scratch.drop(tables);
            tables.clear();
        } finally {
            lock.unlock();
        }
    }

    private void abandonFilling() {
        if (load != null) {
            load.abandon();
        }
        buffered.take();
        filling = null;
        load = null;
    }
}
