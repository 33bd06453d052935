package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.frontend.rest.forward.Forwarding;
import io.howdah.coordinator.session.BlockState;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.OpenSessions;
import io.howdah.coordinator.session.Session;
import io.howdah.coordinator.transaction.link.Cancellation;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.SQL)
@RestController
@RequestMapping("/v1/sessions")
final class SessionController {
    private final OpenSessions sessions;
    private final Forwarding forwarding;

    SessionController(OpenSessions sessions, Forwarding forwarding) {
        this.forwarding = forwarding;
        this.sessions = sessions;
    }

    record OpenedSession(String id) {}

    @Schema(name = "Session")
    record SessionView(
            String id,

            @Schema(description = "Whether a transaction block is open. A failed one can only be rolled back.")
            BlockState transaction) {}

    @Operation(
            summary = "Open a session",
            description = "It holds settings, a transaction and cursors between calls. An idle one expires.")
    @PostMapping(produces = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    OpenedSession openSession(@AuthenticationPrincipal Caller caller) {
        return new OpenedSession(sessions.open(caller));
    }

    @Operation(summary = "Show a session", description = "This is a call in the session, and waits its turn.")
    @GetMapping(path = "/{id}", produces = APPLICATION_JSON_VALUE)
    @Nullable
    SessionView getSession(
            @PathVariable String id,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response) {
        if (forwarding.toSession(id, request, response)) {
            return null;
        }
        return new SessionView(id, sessions.use(id, caller, new Cancellation(), Session::blockState));
    }

    @Operation(summary = "Close a session", description = "Cancels its running call, and rolls back.")
    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void closeSession(
            @PathVariable String id,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response) {
        if (!forwarding.toSession(id, request, response)) {
            sessions.close(id, caller);
        }
    }
}
