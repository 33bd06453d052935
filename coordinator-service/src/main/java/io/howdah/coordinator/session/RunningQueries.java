package io.howdah.coordinator.session;

import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The requests that this coordinator is working on, to list, cancel and time out. */
@Component
public final class RunningQueries {
    private final Map<String, Query> running = new ConcurrentHashMap<>();
    private final Coordinators coordinators;

    RunningQueries(Coordinators coordinators) {
        this.coordinators = coordinators;
    }

    /** A request, until it is closed. */
    public final class Query implements AutoCloseable {
        private final String id = coordinators.own(
                HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()));
        private final Instant startedAt = Instant.now();
        private final Cancellation cancellation = new Cancellation();
        private final CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
        private final String sql;
        private final @Nullable String session;
        private final Caller owner;

        private Query(String sql, @Nullable String session, Caller owner) {
            this.sql = sql;
            this.session = session;
            this.owner = owner;
        }

        public String id() {
            return id;
        }

        public Instant startedAt() {
            return startedAt;
        }

        public Cancellation cancellation() {
            return cancellation;
        }

        public String sql() {
            return sql;
        }

        public @Nullable String session() {
            return session;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // Cancelling throws nothing.
        public void cancelAfter(Duration limit) {
            timedOut.completeOnTimeout(true, limit.toMillis(), TimeUnit.MILLISECONDS)
                    .thenAccept(late -> {
                        if (late) {
                            cancel("statement timeout");
                        }
                    });
        }

        public void cancel(String cause) {
            cancellation.cancel(new SqlError(SqlState.QUERY_CANCELED, "canceling statement due to " + cause));
        }

        @Override
        public void close() {
            running.remove(id);
            timedOut.complete(false);
        }
    }

    public Query start(String sql, @Nullable String session, Caller owner) {
        Query query = new Query(sql, session, owner);
        running.put(query.id, query);
        return query;
    }

    /** Those that the caller may see, oldest first. */
    public List<Query> list(Caller caller) {
        return running.values().stream()
                .filter(query -> caller.covers(query.owner))
                .sorted(Comparator.comparing(Query::startedAt))
                .toList();
    }

    /** Returns whether the caller has such a query. */
    public boolean cancel(String id, Caller caller) {
        Query query = running.get(id);
        if (query == null || !caller.covers(query.owner)) {
            return false;
        }
        query.cancel("user request");
        return true;
    }
}
