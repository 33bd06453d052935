package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.OpenSessions;
import io.howdah.coordinator.transaction.Transaction;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.howdah.model.SqlError;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Runs a call about foreign servers or tables as one transaction. */
@Component
final class ForeignCalls {
    private final OpenSessions sessions;

    ForeignCalls(OpenSessions sessions) {
        this.sessions = sessions;
    }

    <T> T run(Function<Transaction, T> work) {
        Cancellation never = new Cancellation();
        // The session runs no SQL of the caller's, and only the admin token reaches a call that changes anything.
        return sessions.use(null, Caller.ADMIN, never, session -> session.runStatement(never, work));
    }

    /** For a call whose path names something that must exist. */
    <T> T runOnExisting(Function<Transaction, T> work) {
        try {
            return run(work);
        } catch (SqlError e) {
            throw e.sqlState().matches("42704|42P01|3F000") ? new Refusal(HttpStatus.NOT_FOUND, e) : e;
        }
    }
}
