package io.howdah.coordinator.execution.stage;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.howdah.coordinator.transaction.commit.CommonSnapshot;
import io.howdah.planner.plan.Stage;
import io.howdah.sql.tree.Template;
import java.time.Duration;

/** How a stage's last run went, which decides how the next one is run. No answer depends on it. */
final class StagePace {
    private static final long QUICK_NANOS = Duration.ofMillis(20).toNanos();
    private static final int QUICK_ROWS = 256;
    private static final long WARY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final LoadingCache<Template, StagePace> PACES =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(sql -> new StagePace());

    private volatile long lastNanos = Long.MAX_VALUE;
    private volatile long overtakenAt = System.nanoTime() - WARY_NANOS;

    private StagePace() {}

    static StagePace of(Stage stage) {
        return PACES.get(stage.sql());
    }

    /** Whether planning was a large part of it. A long one is better planned for its own values. */
    boolean isQuick() {
        return lastNanos < QUICK_NANOS;
    }

    /** Whether its tasks are likely to end while commits still wait for them. */
    boolean fitsInHold() {
        return lastNanos < CommonSnapshot.BRIEF_HOLD.toNanos() && System.nanoTime() - overtakenAt >= WARY_NANOS;
    }

    void ran(long nanos, long rows) {
        lastNanos = rows <= QUICK_ROWS ? nanos : Long.MAX_VALUE;
    }

    Overtaken overtaken() {
        overtakenAt = System.nanoTime();
        return new Overtaken();
    }
}
