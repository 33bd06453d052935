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
import io.howdah.rpc.Rights;
import io.howdah.rpc.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A lease's open cursors, by their ids. */
final class TaskCursors {
    private static final Call PLANNED_WRITE = Call.once("EXECUTE howdah_write");

    private static final String PIN = "SELECT howdah.open_pinned(pg_catalog.generate_series(1, 2147483647))";

    private final Backend backend;
    private final Statements statements;
    private final Deputies deputies;
    private final boolean onCatalog;
    private final Map<Integer, TaskCursor> open = new HashMap<>();

    private Call deputysWrite = PLANNED_WRITE;

    TaskCursors(Backend backend, Statements statements, Deputies deputies, boolean onCatalog) {
        this.deputies = deputies;
        this.onCatalog = onCatalog;
        this.backend = backend;
        this.statements = statements;
    }

    void open(Step whole, Call call) {
        Open step = whole.getOpen();
        int id = step.getCursor();
        ArrivedRows.Limit limit = step.getForClient() ? ArrivedRows.Limit.EACH_ROW : ArrivedRows.Limit.NONE;
        if (step.getMode() == Open.Mode.SIGNALLING) {
            statements.await();
        }
        statements.expectAnswer();
        if (whole.hasActor() || whole.hasOpener()) {
            open.put(id, byDeputy(whole, call, limit));
            return;
        }
        open.put(
                id,
                switch (step.getMode()) {
                    case COPY ->
                        new TaskCursor.Streamed(new StreamedRows(backend, StreamedRows.copyOf(call.sql()), limit));
                    case STREAM -> new TaskCursor.Streamed(new StreamedRows(backend, call, limit));
                    case PORTAL -> new TaskCursor.Portal(backend, call, new Results(limit).described(onCatalog));
                    case SIGNALLING ->
                        new TaskCursor.Signalling(backend, signal -> {
                            TaskCursor write =
                                    new TaskCursor.Portal(backend, PLANNED_WRITE, new Results(limit, signal));
                            backend.pipeline().await();
                            return write;
                        });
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

    /** A prepared statement would not tell a deputy its row count, so it gets the text. */
    void planLater(Call write) {
        deputysWrite = write;
    }

    private TaskCursor byDeputy(Step whole, Call call, ArrivedRows.Limit limit) {
        Open step = whole.getOpen();
        String name = name(step.getCursor());
        if (step.getMode() == Open.Mode.SIGNALLING) {
            return new TaskCursor.Signalling(
                    backend, signal -> run(whole.getActor(), deputysWrite, name, limit, new Results(limit, signal)));
        }
        if (!whole.hasOpener() && step.getMode() != Open.Mode.PINNED) {
            return run(whole.getActor(), call, name, limit, new Results());
        }
        Rights opener = whole.hasOpener() ? whole.getOpener() : whole.getActor();
        String opened = whole.hasActor() ? Deputies.source(name) : name;
        if (step.getMode() == Open.Mode.PINNED) {
            deputies.lend(opener, call.sql(), opened, name(step.getPin()), declaration(step.getPin(), PIN));
        } else {
            deputies.lend(opener, call.sql(), opened);
        }
        if (whole.hasActor()) {
            deputies.evaluate(whole.getActor(), name);
        }
        return new TaskCursor.Declared(backend, name, limit);
    }

    private TaskCursor run(Rights actor, Call call, String name, ArrivedRows.Limit limit, Results results) {
        Reply counted = deputies.run(actor, call, name, results);
        return counted == null ? new TaskCursor.Declared(backend, name, limit) : new TaskCursor.Counted(counted);
    }

    void pin(int id) {
        open.put(id, declare(id, PIN, ArrivedRows.Limit.NONE));
    }

    private TaskCursor declare(int id, String query, ArrivedRows.Limit limit) {
        send(declaration(id, query));
        return new TaskCursor.Declared(backend, name(id), limit);
    }

    private static String declaration(int id, String query) {
        return "DECLARE " + name(id) + " NO SCROLL CURSOR FOR " + query;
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
