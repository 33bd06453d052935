package io.howdah.worker.foreign;

import io.howdah.model.PasswordCipher;
import io.howdah.model.SqlError;
import io.howdah.rpc.SegmentLogin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * The worker's idle connections to segments. One is reused only for the very same server, options, user mapping and
 * password, so a change to any of those takes effect with the statement that sees it.
 */
@Component
@EnableScheduling
final class SegmentPool {
    private static final int MOST_FOR_LOGIN = 4;
    private static final int MOST = 128;

    /** A segment checks a login, and applies its role's settings, only when it connects. */
    private static final Duration LIFETIME = Duration.ofMinutes(10);

    private final PasswordCipher passwords;

    /** Oldest first. */
    private final List<Idle> idle = new ArrayList<>();

    /** By server, the time before which its connections must not have been opened. */
    private final Map<String, Long> retired = new HashMap<>();

    /** @param clean whether its reset has succeeded. It is offered before that, or the next statement would miss it */
    private record Idle(SegmentConnection connection, long since, CompletableFuture<Boolean> clean) {}

    SegmentPool(PasswordCipher passwords) {
        this.passwords = passwords;
    }

    /** A connection in a new transaction. */
    SegmentConnection begin(SegmentLogin login) {
        Idle kept = take(login);
        if (kept != null) {
            try {
                if (kept.clean.join()) {
                    kept.connection.begin();
                    return kept.connection;
                }
            } catch (SqlError e) {
                // The segment has restarted, or the link has broken. A new login tells which.
                kept.connection.close();
            }
            drop(other -> other.connection.login.equals(login));
        }
        SegmentConnection fresh = SegmentConnection.open(login, passwords);
        try {
            fresh.begin();
            return fresh;
        } catch (SqlError e) {
            fresh.close();
            throw e;
        }
    }

    private synchronized @Nullable Idle take(SegmentLogin login) {
        for (int i = idle.size() - 1; i >= 0; i--) {
            if (idle.get(i).connection.login.equals(login)) {
                return idle.remove(i);
            }
        }
        return null;
    }

    /** Ends the transaction of a connection that is running nothing. */
    void release(SegmentConnection connection) {
        Idle kept = new Idle(connection, System.nanoTime(), new CompletableFuture<>());
        boolean clean = false;
        try {
            if (offer(kept)) {
                connection.reset();
                clean = true;
            }
        } catch (SqlError e) {
            drop(kept::equals);
        } finally {
            kept.clean.complete(clean);
            if (!clean) {
                connection.close();
            }
        }
    }

    private synchronized boolean offer(Idle kept) {
        SegmentLogin login = kept.connection.login;
        long alike = idle.stream()
                .filter(other -> other.connection.login.equals(login))
                .count();
        if (alike >= MOST_FOR_LOGIN || hasExpired(kept) || kept.connection.backend.isBroken()) {
            return false;
        }
        if (idle.size() >= MOST) {
            drop(idle.getFirst()::equals);
        }
        return idle.add(kept);
    }

    /** Closes a server's idle connections, and the others when their transactions end. */
    synchronized void retire(String server) {
        retired.put(server, System.nanoTime());
        drop(this::hasExpired);
    }

    @Scheduled(fixedDelay = 1000)
    synchronized void expire() {
        retired.values().removeIf(time -> System.nanoTime() - time > LIFETIME.toNanos());
        drop(this::hasExpired);
    }

    private synchronized boolean hasExpired(Idle kept) {
        SegmentConnection connection = kept.connection;
        Long earliest = retired.get(connection.login.getServer());
        long now = System.nanoTime();
        return (earliest != null && connection.openedAt - earliest <= 0)
                || now - connection.openedAt > LIFETIME.toNanos()
                || Duration.ofNanos(now - kept.since).toSeconds()
                        >= SegmentConnection.seconds(connection.login, "idle_timeout");
    }

    private synchronized void drop(Predicate<Idle> unwanted) {
        for (Idle kept : idle.stream().filter(unwanted).toList()) {
            idle.remove(kept);
            Thread.startVirtualThread(() -> {
                if (kept.clean.join()) {
                    kept.connection.close();
                }
            });
        }
    }
}
