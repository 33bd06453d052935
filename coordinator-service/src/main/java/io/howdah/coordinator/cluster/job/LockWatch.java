package io.howdah.coordinator.cluster.job;

import io.howdah.coordinator.transaction.lock.TransactionReport;
import io.howdah.model.SqlError;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds who holds the lock that a job needs. A job waits only for moments and then lets go, so a list of the servers' waits
 * would mostly miss it. Once a try has failed, this looks during the next, and remembers what it saw.
 */
final class LockWatch {
    private static final Logger LOG = LoggerFactory.getLogger(LockWatch.class);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(30);

    private final Supplier<Map<String, TransactionReport.Entry>> waiting;
    private @Nullable String transaction;
    private boolean trying;
    private long begunAt;

    /** How long the last try took to fail for a lock; 0 if it did not. */
    private long failedAfter;

    private TransactionReport.@Nullable Entry seen;

    /** @param waiting gives the transactions that wait now, by their ids */
    LockWatch(Supplier<Map<String, TransactionReport.Entry>> waiting) {
        this.waiting = waiting;
    }

    synchronized void begin(String id) {
        transaction = id;
        trying = true;
        begunAt = System.nanoTime();
        if (failedAfter > 0) {
            long deadline = begunAt + failedAfter + 2 * Patience.MOST.toNanos();
            Thread.startVirtualThread(() -> watch(id, deadline));
        }
    }

    synchronized void end(boolean metLock) {
        failedAfter = metLock && trying ? System.nanoTime() - begunAt : 0;
        trying = false;
        seen = metLock ? seen : null;
    }

    /** Empty between two steps. */
    synchronized Optional<JobStep> step(long job) {
        return transaction == null || (!trying && seen == null)
                ? Optional.empty()
                : Optional.of(new JobStep(Long.toString(job), transaction, seen));
    }

    private void watch(String id, long deadline) {
        TransactionReport.Entry found = null;
        while (isTrying(id) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
            found = found == null ? look(id) : found;
        }
        outlasted(id);
    }

    private TransactionReport.@Nullable Entry look(String id) {
        try {
            TransactionReport.Entry found = waiting.get().get(id);
            if (found != null) {
                remember(found);
            }
            return found;
        } catch (SqlError e) {
            LOG.debug("Could not see whom a job waits for", e);
            return null;
        }
    }

    /** The answer may come after the step has got through. */
    private synchronized void remember(TransactionReport.Entry found) {
        seen = failedAfter > 0 ? found : null;
    }

    /** A try that goes on for so long has got past the lock. */
    private synchronized void outlasted(String id) {
        seen = isTrying(id) ? null : seen;
    }

    private synchronized boolean isTrying(String id) {
        return trying && id.equals(transaction);
    }
}
