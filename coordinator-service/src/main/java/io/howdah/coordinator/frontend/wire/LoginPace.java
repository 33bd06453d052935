package io.howdah.coordinator.frontend.wire;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;

/** Slows the guessing of passwords. After a few failures, one address gets turns at a name, further and further apart. */
final class LoginPace {
    private static final int FREE_FAILURES = 3;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final int MOST_DOUBLINGS = 6;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    private final Cache<Attempt, Failures> failures = Caffeine.newBuilder()
            .maximumSize(100_000)
            .expireAfterWrite(Duration.ofMinutes(15))
            .build();

    record Attempt(String address, String user) {}

    /** @param lastTurn when the last one that was given out comes, as {@link System#nanoTime} counts */
    private record Failures(int count, long lastTurn) {
        long pauseNanos() {
            return count < FREE_FAILURES ? 0 : FIRST_PAUSE.toNanos() << Math.min(count - FREE_FAILURES, MOST_DOUBLINGS);
        }
    }

    /** How long the attempt must wait before its password is checked. */
    Duration turn(Attempt attempt, long now) {
        Failures known = failures.asMap().computeIfPresent(attempt, (key, before) -> {
            long turn = Math.max(before.lastTurn - now, 0) + before.pauseNanos();
            if (turn > LONGEST_WAIT.toNanos()) {
                throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "too many logins have failed")
                        .withHint("Try again later.");
            }
            return new Failures(before.count, now + turn);
        });
        return Duration.ofNanos(known == null ? 0 : known.lastTurn - now);
    }

    void failed(Attempt attempt, long now) {
        failures.asMap()
                .merge(attempt, new Failures(1, now), (before, one) -> new Failures(before.count + 1, before.lastTurn));
    }

    void succeeded(Attempt attempt) {
        failures.invalidate(attempt);
    }
}
