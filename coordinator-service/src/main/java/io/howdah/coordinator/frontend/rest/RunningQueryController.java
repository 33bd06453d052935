package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.frontend.rest.forward.Forwarding;
import io.howdah.coordinator.frontend.rest.forward.OtherCoordinators;
import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.RunningQueries;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.statement.Passwords;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.SQL)
@RestController
@RequestMapping("/v1/queries")
final class RunningQueryController {
    private static final int SHOWN_CHARACTERS = 2000;

    private final RunningQueries queries;
    private final OtherCoordinators others;
    private final Forwarding forwarding;

    RunningQueryController(RunningQueries queries, Forwarding forwarding, OtherCoordinators others) {
        this.others = others;
        this.forwarding = forwarding;
        this.queries = queries;
    }

    record RunningQuery(
            String id,

            @Schema(
                    description = "Its first " + SHOWN_CHARACTERS + " characters.",
                    example = "SELECT count(*) FROM orders")
            String sql,

            @Nullable String session,
            Instant startedAt,
            @Schema(example = "1250") long elapsedMs) {
        static RunningQuery of(RunningQueries.Query query) {
            int[] shown = Passwords.hidden(query.sql())
                    .codePoints()
                    .limit(SHOWN_CHARACTERS)
                    .toArray();
            return new RunningQuery(
                    query.id(),
                    new String(shown, 0, shown.length),
                    query.session(),
                    query.startedAt(),
                    Duration.between(query.startedAt(), Instant.now()).toMillis());
        }
    }

    @Operation(
            summary = "List what is running",
            description = "Queries, batches and loads on all coordinators. The query token sees only its own.")
    @GetMapping(produces = APPLICATION_JSON_VALUE)
    Items<RunningQuery> listQueries(@AuthenticationPrincipal Caller caller, HttpServletRequest request) {
        return new Items<>(Stream.concat(
                        queries.list(caller).stream().map(RunningQuery::of),
                        others.items(request, RunningQuery.class).stream())
                .sorted(Comparator.comparing(RunningQuery::startedAt))
                .toList());
    }

    @Operation(summary = "Cancel a query", description = "It fails soon after, with SQLSTATE 57014.")
    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void cancelQuery(
            @PathVariable String id,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response) {
        if (!forwarding.toQuery(id, request, response) && !queries.cancel(id, caller)) {
            throw new Refusal(
                    HttpStatus.NOT_FOUND, new SqlError(SqlState.UNDEFINED_OBJECT, "no such query is running"));
        }
    }
}
