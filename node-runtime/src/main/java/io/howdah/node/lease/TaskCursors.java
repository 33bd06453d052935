package io.howdah.node.lease;

import com.google.common.collect.Maps;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Results;
import io.howdah.node.connection.StreamedRows;
import io.howdah.rpc.Open;
import io.howdah.rpc.Reply;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A lease's open cursors, by their ids. */
final class TaskCursors {
    private static final Call PLANNED_WRITE = Call.once("EXECUTE howdah_write");

    private final Backend backend;
    private final Statements statements;
    private final boolean onCatalog;
    private final Map<Integer, TaskCursor> open = new HashMap<>();

    TaskCursors(Backend backend, Statements statements, boolean onCatalog) {
        this.onCatalog = onCatalog;
        this.backend = backend;
        this.statements = statements;
    }

    void open(Open step, Call call) {
        int id = step.getCursor();
        ArrivedRows.Limit limit = step.getForClient() ? ArrivedRows.Limit.EACH_ROW : ArrivedRows.Limit.NONE;
        if (step.getMode() == Open.Mode.SIGNALLING) {
            statements.await();
        }
        statements.expectAnswer();
        open.put(
                id,
                switch (step.getMode()) {
                    case COPY ->
                        new TaskCursor.Streamed(new StreamedRows(backend, StreamedRows.copyOf(call.sql()), limit));
                    case STREAM -> new TaskCursor.Streamed(new StreamedRows(backend, call, limit));
                    case PORTAL -> new TaskCursor.Portal(backend, call, new Results(limit).described(onCatalog));
                    case SIGNALLING -> new TaskCursor.Signalling(backend, PLANNED_WRITE, limit);
                    case CURSOR -> declare(id, call.sql(), limit);
                    case PINNED -> {
                        send("SELECT FROM pg_catalog.set_config('howdah.pinned_query', "
                                + Quote.literal(name(id) + " " + call.sql()) + ", true)");
                        send("MOVE 1 IN " + name(step.getPin()));
                        yield new TaskCursor.Declared(backend, name(id), limit);
                    }
                    case UNRECOGNIZED -> throw new SqlError(SqlState.PROTOCOL_VIOLATION, "unknown cursor mode");
                });
    }

    void pin(int id) {
        String query = "SELECT howdah.open_pinned(pg_catalog.generate_series(1, 2147483647))";
        open.put(id, declare(id, query, ArrivedRows.Limit.NONE));
    }

    private TaskCursor declare(int id, String query, ArrivedRows.Limit limit) {
        send("DECLARE " + name(id) + " NO SCROLL CURSOR FOR " + query);
        return new TaskCursor.Declared(backend, name(id), limit);
    }

    private void send(String sql) {
        statements.send(Call.once(sql), new Results());
    }

    private static String name(int id) {
        return "howdah_" + id;
    }

    Reply fetch(int id) {
        TaskCursor cursor = open.get(id);
        if (cursor == null) {
            throw new SqlError("34000", "the task's cursor is closed");
        }
        Reply batch = cursor.fetch();
        if (batch.getDone()) {
            open.remove(id);
        }
        return batch;
    }

    /** Waits until every statement that has been sent has ended or, if it streams, has its first rows. */
    void awaitStart() {
        open.values().forEach(TaskCursor::awaitStart);
        awaitUnlessStreaming();
    }

    /** Waits for the statements that have been sent, unless the last of them has rows to fetch first. */
    void awaitUnlessStreaming() {
        if (!holdConnection()) {
            statements.await();
        }
    }

    boolean holdConnection() {
        for (TaskCursor cursor : open.values()) {
            if (cursor.holdsConnection()) {
                return true;
            }
        }
        return false;
    }

    /** A statement that failed on another server leaves its task running here. */
    void freeConnection() {
        if (holdConnection()) {
            List.copyOf(Maps.filterValues(open, TaskCursor::holdsConnection).keySet())
                    .forEach(this::close);
        }
    }

    void close(int id) {
        TaskCursor cursor = open.remove(id);
        if (cursor != null) {
            cursor.close();
        }
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** For when the transaction ends, which closes those that it declared. */
    void closeAll() {
        List<TaskCursor> all = List.copyOf(open.values());
        open.clear();
        all.stream().filter(cursor -> !(cursor instanceof TaskCursor.Declared)).forEach(TaskCursor::close);
    }
}
