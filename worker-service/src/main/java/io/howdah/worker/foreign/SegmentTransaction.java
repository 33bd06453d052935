package io.howdah.worker.foreign;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Pipeline;
import io.howdah.node.connection.Results;
import io.howdah.rpc.SegmentLogin;
import io.howdah.rpc.SegmentTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One read-only transaction on a segment, and so one snapshot. Each step has a savepoint, so that a statement which fails
 * or is cancelled leaves the snapshot to the next.
 */
final class SegmentTransaction {
    /** Whether it outlasts a statement. */
    final boolean held;

    /** Only its holder may use the connection. */
    final Semaphore turn = new Semaphore(1, true);

    private final SegmentPool pool;
    private final Set<SegmentTable> checked = new HashSet<>();
    private final Queue<String> closedCursors = new ConcurrentLinkedQueue<>();
    private volatile @Nullable SegmentConnection connection;
    private boolean ended;
    private int cursors;

    SegmentTransaction(SegmentPool pool, boolean held) {
        this.pool = pool;
        this.held = held;
    }

    /** Connects if it has no snapshot yet. One that has lost its snapshot never takes another. */
    void connect(SegmentLogin login) {
        SegmentConnection current = connection;
        if (!ended && checked.isEmpty() && (current == null || current.backend.isBroken())) {
            connection = pool.begin(login);
        }
    }

    SegmentConnection connection() {
        SegmentConnection current = connection;
        if (current == null || current.backend.isBroken()) {
            throw lost();
        }
        return current;
    }

    static SqlError lost() {
        return new SqlError(SqlState.CONNECTION_FAILURE, "the connection that had the transaction's snapshot is lost")
                .withHint("Start the transaction again.");
    }

    /** Locks the tables, takes the snapshot if there is none, and checks the tables' columns. */
    void open(List<SegmentTable> given) {
        List<SegmentTable> tables =
                given.stream().filter(table -> !checked.contains(table)).toList();
        if (tables.isEmpty()) {
            return;
        }
        List<Results> columns;
        try {
            columns = lockAndDescribe(tables, tables);
        } catch (SqlError e) {
            requireUnlockable(e);
            tables.forEach(this::tryLock);
            columns = lockAndDescribe(List.of(), tables);
        }
        for (int i = 0; i < tables.size(); i++) {
            ColumnCheck.run(tables.get(i), Steps.rows(columns.get(i).reply()));
        }
        checked.addAll(tables);
    }

    /** To a snapshot that is older than a TRUNCATE or a rewrite, a table looks empty. LOCK takes no snapshot. */
    private List<Results> lockAndDescribe(List<SegmentTable> locked, List<SegmentTable> described) {
        Pipeline pipeline = step(Map.of());
        locked.forEach(
                table -> pipeline.send(Call.once("LOCK " + table.getName() + " IN ACCESS SHARE MODE"), new Results()));
        List<Results> columns = described.stream()
                .map(table -> pipeline.send(Call.once(ColumnCheck.query(table)), new Results()))
                .toList();
        pipeline.await();
        return columns;
    }

    private void tryLock(SegmentTable table) {
        try {
            lockAndDescribe(List.of(table), List.of());
        } catch (SqlError e) {
            requireUnlockable(e);
        }
    }

    /** LOCK refuses a materialized view, and a login that may read only some columns. */
    private static void requireUnlockable(SqlError error) {
        if (!error.is(SqlState.WRONG_OBJECT_TYPE) && !error.is(SqlState.INSUFFICIENT_PRIVILEGE)) {
            throw error;
        }
    }

    /** Keeps the last step, or undoes it if it failed, and starts the next. Its statements join these in one round trip. */
    Pipeline step(Map<String, String> settings) {
        Pipeline pipeline = connection().backend.pipeline();
        for (String cursor = closedCursors.poll(); cursor != null; cursor = closedCursors.poll()) {
            pipeline.closePortal(cursor);
        }
        List<String> statements = new ArrayList<>(
                pipeline.state() == Pipeline.State.FAILED
                        ? List.of("ROLLBACK TO step")
                        : List.of("RELEASE step", "SAVEPOINT step"));
        statements.addAll(SegmentConnection.setting(settings));
        statements.forEach(sql -> pipeline.send(Call.once(sql), new Results()));
        return pipeline;
    }

    String newCursor() {
        return "howdah_" + ++cursors;
    }

    /** It happens at the next step. Any thread may call this. */
    void closeCursor(String name) {
        closedCursors.add(name);
    }

    /** Stops the statement that is running. Any thread may call this. */
    void interrupt() {
        SegmentConnection current = connection;
        if (current != null && held) {
            current.backend.cancel();
        } else if (current != null) {
            current.abort();
        }
    }

    /** The error as the statement reports it. A segment may still be at work on a link that has timed out. */
    SqlError failed(SqlError error) {
        SegmentConnection current = connection;
        if (current == null || !current.backend.isBroken()) {
            return error;
        }
        Thread.startVirtualThread(current::abort);
        return current.explained(error);
    }

    /** @param reusable false if the connection's last statement did not end well */
    void end(boolean reusable) {
        turn.acquireUninterruptibly();
        SegmentConnection current = connection;
        connection = null;
        ended = true;
        turn.release();
        if (current != null && reusable) {
            pool.release(current);
        } else if (current != null) {
            current.abort();
        }
    }
}
