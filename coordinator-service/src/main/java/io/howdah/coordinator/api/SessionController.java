package io.howdah.coordinator.api;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.session.OpenSessions;
import io.howdah.coordinator.session.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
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

    SessionController(OpenSessions sessions) {
        this.sessions = sessions;
    }

    record OpenedSession(String id) {}

    @Operation(
            summary = "Open a session",
            description = "It holds settings, a transaction and cursors between calls. An idle one expires.")
    @PostMapping(produces = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    OpenedSession openSession(@AuthenticationPrincipal Role caller) {
        return new OpenedSession(sessions.open(caller));
    }

    @Operation(summary = "Close a session", description = "Cancels its running call, and rolls back.")
    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void closeSession(@PathVariable String id, @AuthenticationPrincipal Role caller) {
        sessions.close(id, caller);
    }
}
