package io.howdah.node.lease;

import io.howdah.model.Footprint;
import io.howdah.model.Quote;
import io.howdah.model.RowBatch;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.Node;
import io.howdah.node.connection.ArrivedRows;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.PostgresErrors;
import io.howdah.node.connection.Results;
import io.howdah.node.connection.SessionSettings;
import io.howdah.node.exchange.Inputs;
import io.howdah.node.exchange.Shipment;
import io.howdah.rpc.Acquire;
import io.howdah.rpc.Command;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Open;
import io.howdah.rpc.Release;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Ship;
import io.howdah.rpc.Sql;
import io.howdah.rpc.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;
import org.postgresql.core.TransactionState;

/** One transaction's hold on one connection, with its cursors and inputs. One thread at a time runs its steps. */
public final class Lease {
    private static final Backend.Call PLANNED_WRITE = new Backend.Call("EXECUTE howdah_write", List.of(), false);

    private final Node node;
    private final String transactionId;
    private final SessionSettings settings;
    private final Backend backend;
    private final Inputs inputs;
    private final CommitSteps commit;
    private final Map<Integer, TaskCursor> cursors = new HashMap<>();
    /** Statements that wait to share a round trip. */
    private final List<String> queued = new ArrayList<>();
    /** Keeps a cancel from reaching the connection's next user. */
    private final ReentrantLock cancelling = new ReentrantLock();

    private @Nullable CopyIn copy;
    private List<Notice> lastNotices = List.of();
    private boolean planned;
    private boolean released;
    private volatile boolean cancelled;
    private volatile int catalogPid;

    public Lease(Node node, Acquire acquire) {
        this.node = node;
        this.transactionId = acquire.getTransactionId();
        this.settings =
                SessionSettings.borrow(node.users(), acquire.getSettings().getValuesMap());
        this.backend = settings.backend();
        this.inputs = new Inputs(node.scratch(), backend.pid());
        this.commit = new CommitSteps(node, backend, transactionId, this::isCancelled);
    }

    /** Returns the reply of the last step that has one. */
    Reply run(Command command, List<Step> steps) {
        catalogPid = command.getCatalogPid();
        cancelled = false;
        Reply reply = Reply.getDefaultInstance();
        try {
            if (command.hasReads()) {
                startReading(Footprint.of(command.getReads()), steps);
            }
            for (Step step : steps) {
                Reply result = run(step);
                reply = result == null ? reply : result;
                if (reply.getStale() || reply.getBusy()) {
                    return reply;
                }
            }
            reply = queued.isEmpty() ? reply : flush();
            commit.endReading();
            return reply;
        } finally {
            commit.stopReading();
            queued.clear();
            // Asking for the state would wait for a write that is still running, and with it the commit gate.
            boolean busy = cursors.values().stream().anyMatch(TaskCursor::holdsConnection);
            if (!released && !busy && backend.state() == TransactionState.IDLE) {
                cursors.clear();
                inputs.clear(false);
            }
        }
    }

    /** The coordinator counts on the savepoints that it has sent, even if the statement behind them never starts. */
    private void startReading(Footprint reads, List<Step> steps) {
        try {
            commit.startReading(reads);
        } catch (SqlError e) {
            int owed = steps.size();
            while (owed > 0 && !steps.get(owed - 1).getExecute().matches("(BEGIN|SAVEPOINT) .*")) {
                owed--;
            }
            steps.subList(0, owed).forEach(this::run);
            if (!queued.isEmpty()) {
                flush();
            }
            throw e;
        }
    }

    private @Nullable Reply run(Step step) {
        switch (step.getKindCase()) {
            case EXECUTE -> queued.add(step.getExecute());
            case CONFIGURE -> queued.addAll(settings.change(step.getConfigure().getValuesMap()));
            case PIN ->
                declare(
                        step.getPin(),
                        "SELECT howdah.open_pinned(pg_catalog.generate_series(1, 2147483647))",
                        ArrivedRows.Limit.NONE);
            case DELIVER ->
                inputs.add(
                        step.getDeliver().getInput(),
                        RowBatch.of(step.getDeliver().getRows()));
            case FORGET -> inputs.forget(step.getForget());
            case CHECK_VERSION -> {
                queued.add("SELECT version FROM howdah.schema_version");
                long version = Steps.rows(flush()).getFirst().number(0);
                return Reply.newBuilder()
                        .setStale(version != step.getCheckVersion())
                        .build();
            }
            default -> {
                if (!queued.isEmpty()) {
                    flush();
                }
                return runAlone(step);
            }
        }
        return null;
    }

    private @Nullable Reply runAlone(Step step) {
        switch (step.getKindCase()) {
            case QUERY -> {
                return backend.run(call(step.getQuery()), 0, new Results()).reply();
            }
            case READ_ALONE -> {
                try {
                    return backend.readAtMost(
                            call(step.getReadAlone().getSql()),
                            step.getReadAlone().getMostRows());
                } finally {
                    release(Release.getDefaultInstance());
                }
            }
            case DESCRIBE -> {
                return backend.describe(
                        step.getDescribe().getSql(), step.getDescribe().getParameterTypesList());
            }
            case FETCH -> {
                return fetch(step.getFetch());
            }
            case SHIP -> {
                return ship(step.getShip());
            }
            case COPY_END -> {
                CopyIn ending = copying();
                copy = null;
                return Reply.newBuilder()
                        .setAffected(backend.inCopy(ending::endCopy))
                        .build();
            }
            case PASS -> {
                return commit.pass(step.getPass());
            }
            case PLAN -> plan(step.getPlan());
            case OPEN -> open(step.getOpen());
            case CLOSE -> close(step.getClose());
            case COPY_IN -> copy = backend.copyIn(step.getCopyIn());
            case COPY_DATA -> Backend.write(copying(), step.getCopyData());
            case ANNOUNCE -> commit.announce();
            case WITHDRAW -> commit.withdraw();
            case COMMIT -> ending().commit();
            case PREPARE -> ending().prepare(step.getPrepare());
            case FINISH -> commit.finish(step.getFinish());
            case RELEASE -> release(step.getRelease());
            default -> throw new SqlError(SqlState.PROTOCOL_VIOLATION, "unexpected step " + step.getKindCase());
        }
        return null;
    }

    private Reply flush() {
        abortCopy();
        // A statement that failed on another server leaves its task running here.
        List<Integer> running = cursors.entrySet().stream()
                .filter(open -> open.getValue().holdsConnection())
                .map(Map.Entry::getKey)
                .toList();
        running.forEach(this::close);
        List<String> statements = List.copyOf(queued);
        queued.clear();
        return backend.execute(statements);
    }

    private Backend.Call call(Sql sql) {
        return new Backend.Call(inputs.resolve(sql), sql.getParametersList(), sql.getPrepare());
    }

    private void plan(Sql write) {
        planned = true;
        backend.rows("SELECT howdah.plan_write($1)", inputs.resolve(write));
    }

    private void open(Open open) {
        int id = open.getCursor();
        Backend.Call call = open.getMode() == Open.Mode.SIGNALLING ? PLANNED_WRITE : call(open.getSql());
        ArrivedRows.Limit limit = open.getForClient() ? ArrivedRows.Limit.EACH_ROW : ArrivedRows.Limit.NONE;
        switch (open.getMode()) {
            case COPY -> cursors.put(id, new TaskCursor.Copy(backend, call.sql(), limit));
            case PORTAL -> cursors.put(id, new TaskCursor.Portal(backend, call, limit, () -> {}));
            case SIGNALLING -> cursors.put(id, new TaskCursor.Signalling(backend, call, limit));
            case CURSOR -> declare(id, call.sql(), limit);
            case PINNED -> {
                queued.add("SELECT FROM pg_catalog.set_config('howdah.pinned_query', "
                        + Quote.literal(cursorName(id) + " " + call.sql()) + ", true)");
                queued.add("MOVE 1 IN " + cursorName(open.getPin()));
                cursors.put(id, new TaskCursor.Declared(backend, cursorName(id), limit));
            }
            case UNRECOGNIZED -> throw new SqlError(SqlState.PROTOCOL_VIOLATION, "unknown cursor mode");
        }
    }

    private void declare(int id, String query, ArrivedRows.Limit limit) {
        queued.add("DECLARE " + cursorName(id) + " NO SCROLL CURSOR FOR " + query);
        cursors.put(id, new TaskCursor.Declared(backend, cursorName(id), limit));
    }

    private static String cursorName(int id) {
        return "howdah_" + id;
    }

    private Reply fetch(int id) {
        TaskCursor cursor = cursors.get(id);
        if (cursor == null) {
            throw new SqlError("34000", "the task's cursor is closed");
        }
        Reply batch = cursor.fetch();
        if (batch.getDone()) {
            cursors.remove(id);
        }
        return batch;
    }

    private void close(int id) {
        TaskCursor cursor = cursors.remove(id);
        if (cursor != null) {
            cursor.close();
        }
    }

    private Reply ship(Ship ship) {
        Shipment shipment = new Shipment(ship, (to, rows) -> {
            if (to.getAddress().isEmpty()) {
                inputs.add(ship.getInput(), rows);
            } else {
                node.send(to, ship.getTransactionId(), ship.getInput(), rows);
            }
        });
        try {
            Reply batch;
            do {
                batch = fetch(ship.getCursor());
                shipment.add(RowBatch.of(batch.getRows()));
                if (cancelled) {
                    throw new SqlError(SqlState.QUERY_CANCELED, "canceling statement due to user request");
                }
            } while (!batch.getDone());
            Reply totals = shipment.finish();
            // A write that returns nothing has only its command tag to count by.
            return batch.getReturnsRows() || totals.getAffected() > 0
                    ? totals
                    : totals.toBuilder().setAffected(batch.getAffected()).build();
        } finally {
            close(ship.getCursor());
        }
    }

    private CopyIn copying() {
        if (copy == null) {
            throw new SqlError(SqlState.PROTOCOL_VIOLATION, "no COPY is in progress");
        }
        return copy;
    }

    /** A load that failed elsewhere leaves its COPY open here. */
    private void abortCopy() {
        CopyIn open = copy;
        copy = null;
        if (open != null && open.isActive()) {
            // A backend that waits for a lock would not read that the COPY has failed.
            backend.cancel();
            PostgresErrors.run(open::cancelCopy);
        }
    }

    private CommitSteps ending() {
        if (copy != null) {
            throw CommitSteps.aborted();
        }
        return commit;
    }

    /** Rolls back what is open and gives the connection up. If that fails, ending the connection does the same. */
    void release(Release release) {
        cancelling.lock();
        try {
            if (released) {
                return;
            }
            released = true;
        } finally {
            cancelling.unlock();
        }
        node.forget(this);
        lastNotices = backend.takeNotices();
        try {
            abortCopy();
            cursors.values().stream()
                    .filter(cursor -> !(cursor instanceof TaskCursor.Declared))
                    .forEach(TaskCursor::close);
            if (backend.state() != TransactionState.IDLE) {
                backend.execute("ROLLBACK");
            }
            if (planned) {
                backend.rows("SELECT howdah.plan_write(NULL)");
            }
            if (release.getReset()) {
                settings.reset(release.getCustomSettingsList());
            }
            backend.takeNotices();
            backend.close();
        } catch (RuntimeException e) {
            backend.discard();
        } finally {
            inputs.clear(true);
            commit.released();
        }
    }

    public void cancel() {
        cancelling.lock();
        try {
            if (!released) {
                cancelled = true;
                backend.cancel();
            }
        } finally {
            cancelling.unlock();
        }
    }

    /** Once it is released, its connection is another's. */
    List<Notice> takeNotices() {
        List<Notice> taken = released ? lastNotices : backend.takeNotices();
        lastNotices = List.of();
        return taken;
    }

    boolean isCancelled() {
        return cancelled;
    }

    boolean isReleased() {
        return released;
    }

    public String transactionId() {
        return transactionId;
    }

    int pid() {
        return backend.pid();
    }

    int catalogPid() {
        return catalogPid;
    }

    public Inputs inputs() {
        return inputs;
    }
}
