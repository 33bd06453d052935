package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.http.ClientConnection;
import io.howdah.coordinator.frontend.rest.http.Disconnects;
import io.howdah.coordinator.frontend.rest.http.Headers;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.OpenSessions;
import io.howdah.coordinator.session.RunningQueries;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.model.Logs;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.stereotype.Component;

/** What every call that runs SQL has: an id, a place among the running queries, a time limit and a session. */
@Component
final class SqlCalls {
    private final OpenSessions sessions;
    private final RunningQueries queries;
    private final Disconnects disconnects;

    SqlCalls(OpenSessions sessions, RunningQueries queries, Disconnects disconnects) {
        this.sessions = sessions;
        this.queries = queries;
        this.disconnects = disconnects;
    }

    /** Close it before the reply's last byte goes out, so that the client's next call finds it gone. */
    final class Call implements AutoCloseable {
        private final RunningQueries.Query query;
        private final Caller caller;
        private final ClientConnection connection;

        private Call(RunningQueries.Query query, Caller caller, ClientConnection connection) {
            this.query = query;
            this.caller = caller;
            this.connection = connection;
        }

        Cancellation cancellation() {
            return query.cancellation();
        }

        /** Only once the request's body has been read. */
        void cancelIfClientLeaves() {
            disconnects.watch(connection, () -> query.cancel("the client's disconnect"));
        }

        <T> T inSession(Function<Session, T> work) {
            return sessions.use(
                    query.session(), caller, cancellation(), session -> work.apply(session.serving(query.id())));
        }

        @Override
        public void close() {
            disconnects.forget(connection);
            query.close();
        }
    }

    /** @param timeoutMs none if null or zero */
    Call start(
            String sql,
            Caller caller,
            @Nullable String session,
            @Nullable Long timeoutMs,
            HttpServletRequest request,
            HttpServletResponse response) {
        if (timeoutMs != null && (timeoutMs < 0 || timeoutMs > Integer.MAX_VALUE)) {
            throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "timeoutMs must be from 0 to " + Integer.MAX_VALUE);
        }
        RunningQueries.Query query = queries.start(sql, session, caller);
        if (timeoutMs != null && timeoutMs > 0) {
            query.cancelAfter(Duration.ofMillis(timeoutMs));
        }
        response.setHeader(Headers.QUERY_ID, query.id());
        MDC.put(Logs.QUERY_ID, query.id());
        return new Call(query, caller, ClientConnection.of(request));
    }
}
