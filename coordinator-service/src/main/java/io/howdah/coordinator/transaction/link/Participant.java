package io.howdah.coordinator.transaction.link;

import io.howdah.coordinator.cluster.membership.Server;
import io.howdah.coordinator.cluster.monitor.Activity;
import io.howdah.coordinator.result.ServerNotice;
import io.howdah.model.ErrorFields;
import io.howdah.model.Footprint;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.model.Steps;
import io.howdah.node.connection.PostgresErrors;
import io.howdah.rpc.Command;
import io.howdah.rpc.Failure;
import io.howdah.rpc.Notice;
import io.howdah.rpc.Release;
import io.howdah.rpc.Reply;
import io.howdah.rpc.Settings;
import io.howdah.rpc.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One server's part in a transaction. What need not happen at once is queued, and rides on the next command. */
final class Participant {
    final Server server;
    final Link link;
    /** The settings that the server has, or null if a rollback may have changed them. */
    @Nullable
    Settings settings;
    /** How many of the transaction's savepoints it has. */
    int savepoints;

    /** What the transaction has changed or locked here, or null if the server has no say in its commit. */
    @Nullable
    Footprint changes;

    boolean begun;

    /** Whether it has been sent nothing since a BEGIN. */
    boolean onlyBegun;

    /** Whether it has run a user's expressions, which may have called anything. */
    boolean ranTask;

    /** Whether a command has ended its lease. */
    boolean released;

    /** False for as long as it is certain that no COMMIT has reached PostgreSQL. */
    boolean mayHaveCommitted;

    /** Whether it has said, after its last task, that it has nothing to commit. */
    boolean onlyRead;

    boolean keepsSnapshot;
    boolean ranUserCode;
    boolean mustReleaseLayout;

    /** Set while it does work that will be undone, of which users hear nothing. */
    boolean inspected;

    /** Hears the notices meanwhile. */
    Consumer<ServerNotice> inspector = notice -> {};

    private final String name;
    private final IntSupplier catalogPid;
    private final Activity activity;
    private final List<Step> queued = new ArrayList<>();
    /** Held while a cancel is on its way, so that it cannot hit the command after the one it was meant for. */
    private final ReentrantLock cancelling = new ReentrantLock();

    private volatile long interruptibleSince;
    private @Nullable SqlError lost;
    private @Nullable Footprint changesBefore;

    Participant(Server server, String name, Link link, IntSupplier catalogPid, Activity activity) {
        this.server = server;
        this.name = name;
        this.link = link;
        this.catalogPid = catalogPid;
        this.activity = activity;
    }

    /** Takes the last call of {@link #changed} back. */
    void changedNothing() {
        changes = changesBefore;
    }

    void changed(Footprint more) {
        changesBefore = changes;
        changes = changes == null ? more : changes.and(more);
    }

    void queue(Step step) {
        queued.add(step);
    }

    void queue(String statement) {
        queue(Steps.execute(statement));
    }

    /** Drops what was to happen inside a transaction that is ending. */
    void dropQueued() {
        queued.removeIf(step -> !step.hasAcquire());
    }

    /** Drops what a rollback to this savepoint would undo, since it could fail first, or wait for a lock. */
    void dropQueuedAfter(String savepoint) {
        int unsent = queued.lastIndexOf(Steps.execute("SAVEPOINT " + savepoint));
        queued.subList(unsent + 1, queued.size()).removeIf(step -> !step.hasClose() && !step.hasForget());
    }

    /** Whether it is known that no command can reach the server. */
    boolean isLost() {
        return lost != null || link.isBroken();
    }

    /** Makes every later command fail with this error. */
    void lose(SqlError error) {
        lost = error;
    }

    /**
     * Like {@link #call}, for a statement's work, which a cancel may stop.
     *
     * @param reads what the steps may read, if any of them takes a snapshot
     */
    Reply callInterruptibly(List<Step> steps, Footprint reads, Cancellation cancellation) {
        Command.Builder command = Command.newBuilder().addAllSteps(steps);
        if (!server.isCatalog() && (mayTakeSnapshot(steps) || mayTakeSnapshot(queued))) {
            command.setReads(reads.toRowset());
        }
        return callInterruptibly(command, cancellation);
    }

    private static boolean mayTakeSnapshot(List<Step> steps) {
        for (Step step : steps) {
            switch (step.getKindCase()) {
                case FETCH, SHIP, CLOSE, FORGET, DELIVER, COPY_DATA, COPY_END -> {}
                default -> {
                    return true;
                }
            }
        }
        return false;
    }

    Reply callInterruptibly(Command.Builder command, Cancellation cancellation) {
        // A visit to the gate alone needs no lease, and so waits for no connection.
        boolean onlyAtGate = command.getStepsCount() == 0 && (command.hasHold() || command.hasSettle());
        interruptibleSince = System.nanoTime() | 1;
        try {
            cancellation.check();
            return send(onlyAtGate ? command.setQueryId(activity.queryId()).build() : afterQueue(command));
        } catch (SqlError e) {
            if (e.is(SqlState.QUERY_CANCELED)) {
                // The server says only that it was cancelled, and not why.
                cancellation.check();
            }
            throw e;
        } finally {
            endInterruptible();
        }
    }

    private void endInterruptible() {
        cancelling.lock();
        try {
            interruptibleSince = 0;
        } finally {
            cancelling.unlock();
        }
    }

    /** For steps that read no table, and so wait for no commit. */
    Reply call(List<Step> steps) {
        return send(command(steps));
    }

    Reply callAheadOfQueue(Command command) {
        return send(command);
    }

    private Reply send(Command command) {
        if (lost != null) {
            throw lost;
        }
        onlyBegun = false;
        for (Step step : command.getStepsList()) {
            ranTask |= step.hasOpen();
            onlyRead &= !step.hasOpen();
            mayHaveCommitted |= step.hasCommit();
        }
        Reply reply = link.call(command, this::hear);
        released |= reply.getReleased() && !server.isCatalog();
        mayHaveCommitted &= !reply.getStale() && (!reply.hasFailure() || reply.getCommitSent() || link.isBroken());
        // DDL runs on every server, and only the catalog speaks for it.
        if (reply.getNoticesCount() > 0
                && (server.isCatalog() || command.getStepsList().stream().anyMatch(Participant::runsTask))) {
            reply.getNoticesList().forEach(this::hear);
        }
        return check(reply, command.getStepsCount() > 0 && command.getSteps(0).hasAcquire());
    }

    private void hear(Notice notice) {
        Consumer<ServerNotice> listener = inspected ? inspector : activity::notice;
        ErrorFields fields = Steps.error(notice.getFields()).fields();
        // The ROLLBACK that follows a failed COMMIT warns that there is no transaction.
        if (!"UserAbortTransactionBlock".equals(fields.further().get('R'))) {
            listener.accept(new ServerNotice(notice.getSeverity(), fields));
        }
    }

    private static boolean runsTask(Step step) {
        return switch (step.getKindCase()) {
            case OPEN, FETCH, SHIP, COPY_DATA, COPY_END, COMMIT, PREPARE -> true;
            default -> false;
        };
    }

    Step release() {
        return Step.newBuilder()
                .setRelease(Release.newBuilder().setReset(ranUserCode))
                .build();
    }

    Command command(List<Step> steps) {
        return afterQueue(Command.newBuilder().addAllSteps(steps));
    }

    private Command afterQueue(Command.Builder own) {
        for (int i = 0; i < queued.size(); i++) {
            own.addSteps(i, queued.get(i));
        }
        Command command = own.setCatalogPid(catalogPid.getAsInt())
                .setQueryId(activity.queryId())
                .build();
        queued.clear();
        return command;
    }

    Reply check(Reply reply, boolean acquiring) {
        if (!reply.hasFailure()) {
            return reply;
        }
        Failure failure = reply.getFailure();
        SqlError error = Steps.error(failure).on(name);
        // A failure that names a node came from a server that this one was sending rows to.
        if (PostgresErrors.isConnectionLoss(error)
                || (acquiring && error.sqlState().startsWith("53"))) {
            if (failure.getNode().isEmpty()) {
                error = error.withMessage(
                        (server.isCatalog() ? "the catalog" : "worker \"" + name + "\"") + ": " + failure.getMessage());
            }
            if (error.fields().node().equals(name)) {
                lost = error;
            }
        }
        throw error;
    }

    /** How long the running command has run, in nanoseconds; 0 if there is none that a cancel may stop. */
    long runningFor() {
        long since = interruptibleSince;
        return since == 0 ? 0 : Math.max(1, System.nanoTime() - since);
    }

    /** The running command, as a value that no later one has; 0 if there is none. */
    long running() {
        return interruptibleSince;
    }

    /** Cancels that command, and returns whether it was still running. */
    boolean interrupt(long command, String transactionId) {
        cancelling.lock();
        try {
            if (command == 0 || interruptibleSince != command) {
                return false;
            }
            link.cancel(server.label(transactionId));
            return true;
        } catch (SqlError unreachable) {
            return true;
        } finally {
            cancelling.unlock();
        }
    }
}
