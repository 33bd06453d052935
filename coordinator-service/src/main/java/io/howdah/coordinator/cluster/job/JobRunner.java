package io.howdah.coordinator.cluster.job;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.Node;
import io.howdah.node.connection.Backend;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Runs the jobs, oldest first and one at a time in the whole cluster. The coordinator that does holds a lock on the
 * catalog, so when it dies another takes over. Should two ever overlap, each step still checks its premises under locks.
 */
@Component
final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);

    /** The table's OID is a key that no user's advisory lock has reason to use. */
    private static final String TURN = "('howdah.job'::regclass::integer, 'howdah'::regnamespace::integer)";

    private final Jobs jobs;
    private final SystemWorkRunner chores;
    private final Node catalog;
    private final Map<String, JobKind<?>> kinds;
    private final AtomicBoolean busy = new AtomicBoolean();
    private volatile @Nullable JobRun current;
    private volatile boolean stopping;

    JobRunner(Jobs jobs, SystemWorkRunner chores, Node catalog, List<JobKind<?>> kinds) {
        this.jobs = jobs;
        this.chores = chores;
        this.catalog = catalog;
        this.kinds = kinds.stream().collect(Collectors.toMap(JobKind::name, kind -> kind));
    }

    @Scheduled(fixedDelay = 250)
    void poll() {
        try {
            JobRun run = current;
            if (run != null && jobs.isCancelling(run.id())) {
                run.cancel();
            } else if (!stopping && !busy.get() && jobs.anyUnfinished() && busy.compareAndSet(false, true)) {
                Thread.startVirtualThread(this::takeTurn);
            }
        } catch (SqlError e) {
            LOG.debug("Could not look for jobs", e);
        }
    }

    /** The job stays unfinished, for the next coordinator. */
    @EventListener(ContextClosedEvent.class)
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void stop() {
        stopping = true;
        JobRun run = current;
        if (run != null) {
            run.cancel();
        }
    }

    private void takeTurn() {
        try (Backend holder = catalog.system().borrow()) {
            if (holder.rows("SELECT pg_try_advisory_lock" + TURN).getFirst().flag(0)) {
                try {
                    jobs.startNext().ifPresent(this::run);
                } finally {
                    holder.rows("SELECT pg_advisory_unlock" + TURN);
                }
            }
        } catch (SqlError e) {
            LOG.warn("A job is interrupted, and will resume: {}", e.getMessage());
        } finally {
            current = null;
            busy.set(false);
        }
    }

    private void run(Job job) {
        JobRun run = new JobRun(jobs, chores, job);
        current = run;
        if (jobs.isCancelling(run.id())) {
            run.cancel();
        }
        LOG.info("Running job {}: {} {}", job.id(), job.kind(), job.request());
        SqlError error = failureOf(job, Objects.requireNonNull(kinds.get(job.kind())), run);
        if (error == null) {
            jobs.finish(run.id(), Job.State.SUCCEEDED, run.result(), null);
        } else if (!stopping) {
            LOG.warn("Job {} has stopped: {}", job.id(), error.getMessage());
            boolean cancelled = run.isCancelled();
            jobs.finish(
                    run.id(),
                    cancelled ? Job.State.CANCELLED : Job.State.FAILED,
                    run.result(),
                    cancelled ? null : error);
        }
    }

    private <R> @Nullable SqlError failureOf(Job job, JobKind<R> kind, JobRun run) {
        try {
            kind.run(jobs.request(job, kind), run);
            return null;
        } catch (SqlError e) {
            return e;
        } catch (RuntimeException e) {
            LOG.error("Job {} failed unexpectedly", job.id(), e);
            return new SqlError(SqlState.INTERNAL_ERROR, "internal error")
                    .withHint("The coordinator's log has the cause.");
        }
    }
}
