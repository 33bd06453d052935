package io.howdah.coordinator.frontend.rest.http;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Notices clients that hang up while nothing is being written to them. */
@Component
public final class Disconnects {
    private final Map<ClientConnection, Runnable> watched = new ConcurrentHashMap<>();

    /** The action runs at most once, and must not block. The request's body must have been read. */
    public void watch(ClientConnection connection, Runnable action) {
        watched.put(connection, action);
    }

    /** Must come before the request ends. It waits out a look at the connection, which Tomcat is about to reuse. */
    public void forget(ClientConnection connection) {
        watched.remove(connection);
    }

    @Scheduled(fixedRate = 250)
    void look() {
        for (ClientConnection each : watched.keySet()) {
            watched.computeIfPresent(each, (connection, action) -> {
                if (!connection.isClosed()) {
                    return action;
                }
                action.run();
                return null;
            });
        }
    }
}
