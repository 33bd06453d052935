package io.howdah.coordinator.cluster.job;

import io.howdah.coordinator.cluster.monitor.SessionDirectory;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.ClientProcesses;
import io.howdah.coordinator.transaction.lock.TransactionReport;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.node.Node;
import io.howdah.node.connection.Backend;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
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
 * Runs the jobs of each lane, oldest first and one at a time in the whole cluster. The coordinator that does holds a lock
 * on the catalog, so when it dies another takes over. One that has lost the lock and lives on commits no further step.
 */
@Component
public final class JobRunner {
    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);

    private final Jobs jobs;
    private final SystemWorkRunner chores;
    private final Node catalog;
    private final TransactionReport report;
    private final SessionDirectory sessions;
    private final Map<String, JobKind<?>> kinds;
    private final Set<JobKind.Lane> busy = ConcurrentHashMap.newKeySet();
    private final Map<JobKind.Lane, JobRun> running = new ConcurrentHashMap<>();
    private volatile boolean stopping;

    JobRunner(
            Jobs jobs,
            SystemWorkRunner chores,
            Node catalog,
            List<JobKind<?>> kinds,
            TransactionReport report,
            ClientProcesses processes) {
        this.report = report;
        this.sessions = processes.directory(Caller.ADMIN);
        this.jobs = jobs;
        this.chores = chores;
        this.catalog = catalog;
        this.kinds = kinds.stream().collect(Collectors.toMap(JobKind::name, kind -> kind));
    }

    /** Of the jobs that run on this coordinator. */
    public List<JobStep> steps() {
        return running.values().stream()
                .flatMap(run -> run.currentStep().stream())
                .toList();
    }

    @Scheduled(fixedDelay = 250)
    void poll() {
        try {
            running.values().stream().filter(JobRun::isTakenOver).forEach(JobRun::abandon);
            jobs.unfinished().forEach(this::attend);
        } catch (SqlError e) {
            LOG.debug("Could not look for jobs", e);
        }
    }

    private void attend(Job job) {
        JobKind<?> kind = kinds.get(job.kind());
        if (kind == null) {
            // A newer coordinator has submitted it.
            return;
        }
        JobRun run = running.get(kind.lane());
        if (run != null && run.id() == Long.parseLong(job.id())) {
            run.throttle(job.rowsPerSecond());
            if (jobs.isCancelling(run.id())) {
                run.cancel();
            }
        } else if (!stopping && busy.add(kind.lane())) {
            Thread.startVirtualThread(() -> takeTurn(kind.lane()));
        }
    }

    /** The jobs stay unfinished, for the next coordinator. */
    @EventListener(ContextClosedEvent.class)
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void stop() {
        stopping = true;
        running.values().forEach(JobRun::abandon);
    }

    private void takeTurn(JobKind.Lane lane) {
        List<String> names = kinds.values().stream()
                .filter(kind -> kind.lane() == lane)
                .map(JobKind::name)
                .toList();
        try (Backend holder = catalog.system().borrow()) {
            if (holder.rows("SELECT pg_try_advisory_lock" + lane.lock())
                    .getFirst()
                    .flag(0)) {
                try {
                    UUID runner = UUID.randomUUID();
                    jobs.startNext(names, runner)
                            .ifPresent(job -> run(job, Objects.requireNonNull(kinds.get(job.kind())), runner));
                } finally {
                    holder.rows("SELECT pg_advisory_unlock" + lane.lock());
                }
            }
        } catch (SqlError e) {
            LOG.warn("A job is interrupted, and will resume: {}", e.getMessage());
        } finally {
            running.remove(lane);
            busy.remove(lane);
        }
    }

    private <R> void run(Job job, JobKind<R> kind, UUID runner) {
        JobRun run = new JobRun(jobs, chores, job, runner, new LockWatch(() -> report.waiting(sessions)));
        running.put(kind.lane(), run);
        if (jobs.isCancelling(run.id())) {
            run.cancel();
        }
        LOG.info("Running job {}: {} {}", job.id(), job.kind(), job.request());
        SqlError error = failureOf(job, () -> kind.run(jobs.request(job, kind), run));
        if (run.isTakenOver()) {
            LOG.info("Another coordinator has resumed job {}", job.id());
        } else if (error == null) {
            jobs.finish(run.id(), Job.State.SUCCEEDED, run.result(), null);
        } else if (!stopping) {
            LOG.warn("Job {} has stopped: {}", job.id(), error.getMessage());
            boolean cancelled = run.beginCleanUp();
            SqlError leftover = failureOf(job, () -> kind.cleanUp(jobs.request(job, kind), run));
            if (leftover != null) {
                LOG.warn("Job {} could not clean up: {}", job.id(), leftover.getMessage());
            }
            if (!stopping && !run.isTakenOver()) {
                jobs.finish(
                        run.id(),
                        cancelled ? Job.State.CANCELLED : Job.State.FAILED,
                        run.result(),
                        cancelled ? leftover : error);
            }
        }
    }

    private static @Nullable SqlError failureOf(Job job, Runnable work) {
        try {
            work.run();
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
