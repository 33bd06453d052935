package io.howdah.node.lease;

import io.howdah.model.SqlError;
import io.howdah.model.Steps;
import io.howdah.node.KnownSchema;
import io.howdah.node.connection.Backend;
import io.howdah.node.connection.Call;
import io.howdah.node.connection.Pipeline;
import io.howdah.node.connection.Results;
import io.howdah.rpc.Enter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;

/**
 * The statements of one command that share a round trip, with the locks and the check of the schema version that come
 * before a task.
 *
 * <p>A task can be sent behind its check only if a failed check stops it, and only an error does that. So the check has
 * a savepoint of its own or, if the transaction is no older than the command, that is begun again.
 */
final class Statements {
    private static final String STALE = "HD002";
    private static final Call VERSION = Call.prepared("SELECT version FROM howdah.schema_version");
    private static final String CHECK =
            "SELECT howdah.stale_plan() FROM howdah.schema_version WHERE version OPERATOR(pg_catalog.<>) $1";
    private static final Call SAVEPOINT = Call.prepared("SAVEPOINT howdah_check");
    private static final Call RELEASE = Call.prepared("RELEASE howdah_check");

    private enum TableLock {
        READ(" IN ACCESS SHARE MODE"),
        WRITE(" IN ROW EXCLUSIVE MODE");

        final String clause;

        TableLock(String clause) {
            this.clause = clause;
        }
    }

    private final Backend backend;
    private final KnownSchema schema;

    /** The locks that {@link #enter} has taken, and no rollback can have freed. */
    private final Set<Object> held = new HashSet<>();

    private final Map<String, TableLock> heldTables = new HashMap<>();
    private final List<Call> beforeCheck = new ArrayList<>();
    private boolean wasInBlock;
    private boolean checking;
    private boolean owed;
    private boolean onlyBegun;

    Statements(Backend backend, KnownSchema schema) {
        this.backend = backend;
        this.schema = schema;
    }

    void startCommand() {
        wasInBlock = backend.state() != Pipeline.State.IDLE;
        checking = false;
        beforeCheck.clear();
        if (!wasInBlock) {
            forgetLocks();
        }
    }

    Results send(Call call, Results results) {
        if (call.sql().startsWith("ROLLBACK") || call.sql().equals("COMMIT")) {
            forgetLocks();
        }
        if (!wasInBlock && !checking) {
            beforeCheck.add(call);
        }
        expectAnswer();
        return backend.pipeline().send(call, results);
    }

    /** For a statement that a cursor sends itself. */
    void expectAnswer() {
        owed = true;
        onlyBegun = false;
    }

    /** Waits for the command's statements. Those that were sent ahead need no answer. */
    void await() {
        if (owed) {
            owed = false;
            backend.pipeline().await();
        }
    }

    void beginAhead(String begin) {
        backend.pipeline().send(Call.prepared(begin), new Results());
        backend.pipeline().push();
        backend.pipeline().assume(Pipeline.State.OPEN);
        onlyBegun = true;
    }

    /** A transaction that has only begun holds nothing, so its end can leave with the connection's next work. */
    void endAhead() {
        backend.pipeline().send(Call.once("COMMIT"), new Results());
        if (!onlyBegun) {
            backend.pipeline().push();
        }
        backend.pipeline().assume(Pipeline.State.IDLE);
    }

    /**
     * Returns false if the version is known to be another.
     *
     * @param taskFollows whether the next statement may be sent before the check has been answered
     */
    boolean enter(Enter enter, boolean taskFollows, Deputies deputies) {
        Consumer<Call> locker = call -> {
            if (enter.getKey().isEmpty()) {
                send(call, new Results());
            } else {
                deputies.sendSecret(
                        Call.prepared("SELECT howdah.as_system($1, $2, NULL)", enter.getKey(), call.sql()),
                        new Results());
            }
        };
        boolean locked = lockAdvisory(enter, locker);
        // Locking a table that has been dropped would fail.
        if (enter.hasVersion() && enter.getNewest() && schema.version() != enter.getVersion()) {
            return false;
        }
        locked |= lock(enter.getWrittenList(), TableLock.WRITE, locker);
        locked |= lock(enter.getReadList(), TableLock.READ, locker);
        // Only while it waits for a lock can a change get between the worker's memory and the task.
        return !enter.hasVersion() || (enter.getNewest() && !locked) || check(enter.getVersion(), taskFollows);
    }

    private boolean lock(List<String> tables, TableLock mode, Consumer<Call> locker) {
        StringJoiner names = null;
        for (String table : tables) {
            TableLock had = heldTables.get(table);
            if (had != mode && had != TableLock.WRITE) {
                heldTables.put(table, mode);
                names = (names == null ? new StringJoiner(", ", "LOCK ", mode.clause) : names).add(table);
            }
        }
        if (names != null) {
            locker.accept(Call.prepared(names.toString()));
        }
        return names != null;
    }

    private void forgetLocks() {
        held.clear();
        heldTables.clear();
    }

    private boolean lockAdvisory(Enter enter, Consumer<Call> locker) {
        StringJoiner calls = new StringJoiner(", ", "SELECT ", "").setEmptyValue("");
        enter.getCallsList().stream().filter(held::add).forEach(calls::add);
        List<String> keys = new ArrayList<>();
        for (Long key : enter.getKeysList()) {
            if (held.add(key)) {
                keys.add(key.toString());
                calls.add("pg_catalog.pg_advisory_xact_lock_shared("
                        + (enter.getKey().isEmpty() ? "$" + keys.size() : "'" + key + "'") + "::pg_catalog.int8)");
            }
        }
        if (calls.length() > 0) {
            locker.accept(Call.prepared(calls.toString(), keys.toArray(String[]::new)));
        }
        return calls.length() > 0;
    }

    /** Returns false if the version is known to be another. */
    boolean check(long version, boolean taskFollows) {
        if (!taskFollows) {
            Results found = send(VERSION, new Results());
            await();
            return Steps.rows(found.reply()).getFirst().number(0) == version;
        }
        checking = true;
        if (wasInBlock) {
            send(SAVEPOINT, new Results());
        }
        send(Call.prepared(CHECK, Long.toString(version)), new Results());
        if (wasInBlock) {
            send(RELEASE, new Results());
        }
        return true;
    }

    /** If the error is a check's, leaves the transaction as it was before that, and returns true. */
    boolean undoCheck(SqlError error) {
        // Users' code can raise any SQLSTATE, but would then be named in the context.
        if (!checking || !error.is(STALE) || !error.fields().context().matches("[^\n]*\\bstale_plan\\(\\)[^\n]*")) {
            return false;
        }
        if (wasInBlock) {
            backend.execute("ROLLBACK TO howdah_check", RELEASE.sql());
        } else {
            backend.execute("ROLLBACK");
            beforeCheck.forEach(call -> backend.pipeline().send(call, new Results()));
            backend.pipeline().await();
        }
        return true;
    }
}
