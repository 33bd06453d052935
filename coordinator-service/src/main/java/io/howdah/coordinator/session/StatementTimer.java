package io.howdah.coordinator.session;

import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.convert.DurationStyle;

/** Enforces {@code statement_timeout} on a statement as a whole, however many tasks it has. */
final class StatementTimer implements AutoCloseable {
    private final CompletableFuture<Boolean> timedOut = new CompletableFuture<>();

    private StatementTimer() {}

    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling throws nothing.
    static StatementTimer start(SessionState session, Cancellation cancellation) {
        StatementTimer timer = new StatementTimer();
        Duration limit = duration(session.settings(), "statement_timeout");
        if (!limit.isZero()) {
            timer.timedOut
                    .completeOnTimeout(true, limit.toMillis(), TimeUnit.MILLISECONDS)
                    .thenAccept(late -> {
                        if (late) {
                            cancellation.cancel(new SqlError(
                                    SqlState.QUERY_CANCELED, "canceling statement due to statement timeout"));
                        }
                    });
        }
        return timer;
    }

    /** The value of a setting that is a time; zero if it is off. */
    static Duration duration(Map<String, String> settings, String name) {
        String setting = settings.get(name);
        return setting == null ? Duration.ZERO : DurationStyle.SIMPLE.parse(setting.replace("min", "m"));
    }

    @Override
    public void close() {
        timedOut.complete(false);
    }
}
