package io.howdah.coordinator.session;

import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.coordinator.transaction.link.SessionState;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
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
        String setting = session.settings().getOrDefault("statement_timeout", "0");
        if (!setting.equals("0")) {
            Duration limit = DurationStyle.SIMPLE.parse(setting.replace("min", "m"));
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

    @Override
    public void close() {
        timedOut.complete(false);
    }
}
