package io.howdah.coordinator.frontend.rest.forward;

import io.howdah.coordinator.cluster.membership.Coordinators;
import io.howdah.coordinator.frontend.rest.http.BodyLimit;
import io.howdah.coordinator.frontend.rest.http.Disconnects;
import io.howdah.coordinator.session.OpenSessions;
import io.howdah.model.SqlError;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Passes a call on to the coordinator that has its session or query. Each method returns whether it has answered the call. */
@Component
public final class Forwarding {
    private final Coordinators coordinators;
    private final CoordinatorClient client;
    private final Disconnects disconnects;
    private final Set<Relay> running = ConcurrentHashMap.newKeySet();

    Forwarding(Coordinators coordinators, CoordinatorClient client, Disconnects disconnects) {
        this.coordinators = coordinators;
        this.client = client;
        this.disconnects = disconnects;
    }

    /** The request's body must be unread, or have been {@linkplain BodyLimit#bodyOf kept}. */
    public boolean toSession(@Nullable String session, HttpServletRequest request, HttpServletResponse response) {
        if (session == null || !coordinators.isAnothers(session)) {
            return false;
        }
        if (!relay(session, request, response)) {
            throw new SqlError(OpenSessions.NO_SUCH_SESSION, "the session's coordinator is gone")
                    .withHint(
                            "Nothing was done, and what the session had not committed is rolled back. Open a new one. A coordinator without howdah.address counts as gone.");
        }
        return true;
    }

    /** A query whose coordinator is gone is one that does not run, which this coordinator can say itself. */
    public boolean toQuery(String query, HttpServletRequest request, HttpServletResponse response) {
        return coordinators.isAnothers(query) && relay(query, request, response);
    }

    public boolean isIdle() {
        return running.isEmpty();
    }

    /** Hangs up on the other coordinators, which then cancel these calls. */
    public void cancelAll() {
        running.forEach(Relay::cancel);
    }

    /** Returns false if the holder is gone. */
    private boolean relay(String thing, HttpServletRequest request, HttpServletResponse response) {
        // A request comes for the second time if another coordinator has taken over its holder's address.
        Optional<String> holder =
                CoordinatorClient.isForwarded(request) ? Optional.empty() : coordinators.holderOf(thing);
        if (holder.isEmpty()) {
            return false;
        }
        Relay relay = new Relay(client, holder.get(), disconnects, request, response);
        running.add(relay);
        try {
            return relay.run();
        } finally {
            running.remove(relay);
        }
    }
}
