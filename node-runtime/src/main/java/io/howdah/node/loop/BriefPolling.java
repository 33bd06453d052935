package io.howdah.node.loop;

import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;
import java.time.Duration;

/**
 * Has a loop look for its next message a little while before it sleeps, since waking an idle core takes longer than
 * PostgreSQL needs to answer. That pays only for a lone client, so it stops while the loop serves several, or bulk.
 */
final class BriefPolling implements SelectStrategy {
    private static final long POLL_NANOS = Duration.ofMillis(1).toNanos() / 10;
    private static final long BUSY_NANOS = Duration.ofMillis(20).toNanos();

    private long busyAt = System.nanoTime() - BUSY_NANOS;

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Nothing depends on the yield but how soon others run.
    public int calculateStrategy(IntSupplier selectNow, boolean hasTasks) throws Exception {
        if (hasTasks) {
            return selectNow.get();
        }
        long start = System.nanoTime();
        if (Loops.wasBusy()) {
            busyAt = start;
        }
        while (start - busyAt > BUSY_NANOS && System.nanoTime() - start < POLL_NANOS) {
            Thread.yield();
            int ready = selectNow.get();
            if (ready > 0 || Loops.hasTasks()) {
                return ready;
            }
        }
        return SELECT;
    }
}
