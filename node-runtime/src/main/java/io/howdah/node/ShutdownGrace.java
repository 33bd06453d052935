package io.howdah.node;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.Ordered;

/** How long a service that is told to stop lets its work go on. */
@ConfigurationProperties("spring.lifecycle")
public record ShutdownGrace(@DefaultValue("20s") Duration timeoutPerShutdownPhase) {
    /** Among the listeners to a context's closing: after it has turned unready, and before its scheduled tasks end. */
    public static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 1;

    private static final Duration LAST_CALL = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(20);

    /** Waits until {@code idle} holds, or the time is up. Returns whether it held. */
    public boolean await(BooleanSupplier idle) {
        return await(idle, timeoutPerShutdownPhase);
    }

    /** The same, for the few seconds more that commits and rollbacks get. */
    public static boolean awaitBriefly(BooleanSupplier idle) {
        return await(idle, LAST_CALL);
    }

    private static boolean await(BooleanSupplier idle, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!idle.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return true;
    }
}
