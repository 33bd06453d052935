package io.howdah.coordinator.cluster.job;

import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running job's way to do its steps, and to say how far it is. */
public final class JobRun {
    private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);
    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(10);

    private final Jobs jobs;
    private final SystemWorkRunner chores;
    private final long id;
    private final UUID runner;
    private final LockWatch locks;
    private final Patience patience = new Patience();
    private Job.Progress progress;
    private @Nullable Object result;
    private volatile Cancellation attempt = new Cancellation();
    private volatile boolean cancelled;
    private volatile boolean cleaningUp;
    private volatile @Nullable Long rowsPerSecond;
    private long pacedAt = System.nanoTime();

    JobRun(Jobs jobs, SystemWorkRunner chores, Job job, UUID runner, LockWatch locks) {
        this.locks = locks;
        this.runner = runner;
        this.jobs = jobs;
        this.chores = chores;
        this.id = Long.parseLong(job.id());
        this.progress = job.progress();
        this.rowsPerSecond = job.rowsPerSecond();
    }

    /** Runs work in a transaction. It tries again for as long as locks are in the way, and while a server restarts. */
    public <T> T step(Function<SystemWork, T> work) {
        Instant giveUp = null;
        for (int setbacks = 0; ; setbacks++) {
            attempt = new Cancellation();
            checkCancelled();
            boolean metLock = false;
            try {
                return chores.attempt(attempt, setbacks, patience, chore -> {
                    locks.begin(chore.transaction().links().id());
                    T outcome = work.apply(chore);
                    // While it still has its locks. So whoever takes over, and waits for those, sees its last step.
                    if (isTakenOver()) {
                        abandon();
                        checkCancelled();
                    }
                    return outcome;
                });
            } catch (SqlError e) {
                metLock = e.is(SqlState.LOCK_NOT_AVAILABLE) || e.is(SqlState.DEADLOCK_DETECTED);
                if (SystemWorkRunner.isConflict(e)) {
                    giveUp = null;
                } else if (cancelled
                        || !isOutage(e)
                        || (giveUp != null && Instant.now().isAfter(giveUp))) {
                    throw e;
                } else if (giveUp == null) {
                    giveUp = Instant.now().plus(LONGEST_OUTAGE);
                }
                say("waiting: " + e.getMessage());
            } finally {
                locks.end(metLock);
            }
            SystemWorkRunner.pause(setbacks);
        }
    }

    Optional<JobStep> currentStep() {
        return locks.step(id);
    }

    /** A restart of the catalog frees the lane's lock, and another coordinator may then resume the job. */
    boolean isTakenOver() {
        return !jobs.isRunBy(id, runner);
    }

    /** Whether the job has failed or was cancelled. */
    public boolean isCleaningUp() {
        return cleaningUp;
    }

    public void checkCancelled() {
        if (cancelled) {
            throw cancellation();
        }
    }

    /** How many rows the job may handle in a second. No throttle holds up a clean-up. */
    public long rowsPerSecond() {
        return cleaningUp ? Long.MAX_VALUE : Objects.requireNonNullElse(rowsPerSecond, Long.MAX_VALUE);
    }

    /** Waits until the throttle allows for these rows, which the job has handled since it last asked. */
    public void pace(long rows) {
        while ((System.nanoTime() - pacedAt) / 1e9 < (double) rows / rowsPerSecond()) {
            checkCancelled();
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
        pacedAt = System.nanoTime();
    }

    /** Says how much is left. What an earlier run of the job did still counts. */
    public void expect(long remaining) {
        report(progress.done(), progress.done() + remaining, progress.message());
    }

    /** For a job that resumes by starting again. */
    public void startOver(long total) {
        report(0, total, progress.message());
    }

    public void advance(long amount) {
        report(progress.done() + amount, progress.total(), progress.message());
    }

    public void say(String message) {
        report(progress.done(), progress.total(), message);
    }

    /** Sets what the job reports when it ends, however it ends. */
    public void conclude(Object outcome) {
        result = outcome;
    }

    /** What the job's row has for as long as no other coordinator has resumed it. */
    public UUID runner() {
        return runner;
    }

    public long id() {
        return id;
    }

    @Nullable
    Object result() {
        return result;
    }

    void throttle(@Nullable Long limit) {
        rowsPerSecond = limit;
    }

    /** Says whether the job was cancelled, and lets its steps run again. */
    synchronized boolean beginCleanUp() {
        boolean was = cancelled;
        cleaningUp = true;
        cancelled = false;
        return was;
    }

    synchronized void cancel() {
        if (!cleaningUp) {
            abandon();
        }
    }

    /** Stops a clean-up too. */
    synchronized void abandon() {
        cancelled = true;
        attempt.cancel(cancellation());
    }

    private void report(long done, long total, String message) {
        progress = new Job.Progress(done, total, progress.unit(), message);
        try {
            jobs.report(id, progress).ifPresent(job -> throttle(job.rowsPerSecond()));
        } catch (SqlError e) {
            LOG.debug("Could not record the progress of job {}", id, e);
        }
    }

    /** A lost connection, a server that is stopping or starting, or one with no connection to spare. */
    private static boolean isOutage(SqlError error) {
        return error.sqlState().matches("08...|57P..") || error.is(SqlState.TOO_MANY_CONNECTIONS);
    }

    private static SqlError cancellation() {
        return new SqlError(SqlState.QUERY_CANCELED, "the job was cancelled");
    }
}
