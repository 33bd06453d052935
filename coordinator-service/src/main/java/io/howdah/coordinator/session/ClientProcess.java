package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.coordinator.cluster.monitor.SessionStatus;
import io.howdah.coordinator.transaction.Transactions;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.statement.Passwords;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** What other sessions can see of one and do to it, from any thread. It stands where PostgreSQL has a backend's process. */
public final class ClientProcess {
    /** As PostgreSQL's {@code track_activity_query_size} has it by default. */
    private static final int SHOWN_CHARACTERS = 1023;

    private final int pid;
    private final Caller owner;
    private final SessionState state;
    private final TransactionBlock block;
    private final Runnable withdraw;
    private final Instant started = Instant.now();
    private final long startedAt = System.nanoTime();
    private final List<Runnable> endings = new CopyOnWriteArrayList<>();
    private volatile Map<String, String> connection = Map.of();
    private volatile byte @Nullable [] cancelKey;
    private volatile @Nullable Cancellation call;
    private volatile boolean terminated;

    ClientProcess(int pid, Caller owner, SessionState state, TransactionBlock block, Runnable withdraw) {
        this.pid = pid;
        this.owner = owner;
        this.state = state;
        this.block = block;
        this.withdraw = withdraw;
    }

    public int pid() {
        return pid;
    }

    /** @param columns what {@code pg_stat_activity} and {@code pg_stat_ssl} say of the connection */
    public void connected(byte[] cancelKey, Map<String, String> columns) {
        this.cancelKey = cancelKey;
        this.connection = columns;
    }

    /** The action may block. The last one given runs first, so a door lets go of a call before its session waits for that. */
    public void whenTerminated(Runnable action) {
        endings.addFirst(action);
    }

    /** Throws the error that ends the session's connection, if another session has asked for that. */
    public void checkAlive() {
        if (terminated) {
            throw termination();
        }
    }

    boolean isTerminated() {
        return terminated;
    }

    public static SqlError termination() {
        return new SqlError("57P01", "terminating connection due to administrator command");
    }

    /** Null when the call has ended. */
    void serve(@Nullable Cancellation cancellation) {
        call = cancellation;
    }

    boolean isUnder(Caller caller) {
        return caller.covers(owner);
    }

    boolean hasCancelKey(byte[] shown) {
        byte[] key = cancelKey;
        return key != null && MessageDigest.isEqual(key, shown);
    }

    void cancel() {
        interrupt(new SqlError(SqlState.QUERY_CANCELED, "canceling statement due to user request"));
    }

    /** Returns the rest of the work, which waits for the session's call to end. */
    Runnable terminate() {
        terminated = true;
        interrupt(termination());
        return () -> endings.forEach(Runnable::run);
    }

    private void interrupt(SqlError reason) {
        Cancellation running = call;
        if (running != null) {
            running.cancel(reason);
        }
    }

    void close() {
        withdraw.run();
    }

    Activity activity() {
        return state.activity();
    }

    /** It takes no lock, so the fields may be of two neighbouring moments. */
    SessionStatus status(Caller caller, @Nullable String transaction) {
        boolean active = call != null;
        Map<String, String> columns = new HashMap<>();
        columns.put("pid", Integer.toString(pid));
        columns.put("usename", state.loginRole());
        columns.put("application_name", state.settings().getOrDefault("application_name", ""));
        if (!isUnder(caller)) {
            columns.put("query", "<insufficient privilege>");
            return new SessionStatus(pid, transaction, state.catalogPid(), columns);
        }
        columns.putAll(connection);
        columns.put("backend_type", "client backend");
        columns.put("backend_start", timeOf(startedAt));
        columns.put("state", active ? SessionStatus.ACTIVE : idleState(transaction != null));
        if (!active) {
            columns.putAll(Map.of("wait_event_type", "Client", "wait_event", "ClientRead"));
        }
        if (transaction != null) {
            columns.put("xact_start", Transactions.startOf(transaction).toString());
        }
        Activity.Statement last = activity().lastStatement();
        columns.put("query", last == null ? "" : shown(last.sql()));
        columns.put("state_change", timeOf(last == null ? startedAt : last.changedAt()));
        if (last != null) {
            columns.put("query_start", timeOf(last.startedAt()));
        }
        return new SessionStatus(pid, transaction, state.catalogPid(), columns);
    }

    private String idleState(boolean inTransaction) {
        if (block.state() == BlockState.FAILED) {
            return "idle in transaction (aborted)";
        }
        return inTransaction || block.isExplicit() ? "idle in transaction" : "idle";
    }

    private static String shown(String sql) {
        int[] shown = Passwords.hidden(sql).codePoints().limit(SHOWN_CHARACTERS).toArray();
        return new String(shown, 0, shown.length);
    }

    private String timeOf(long nanoTime) {
        return started.plusNanos(nanoTime - startedAt).toString();
    }
}
