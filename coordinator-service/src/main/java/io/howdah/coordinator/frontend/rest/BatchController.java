package io.howdah.coordinator.frontend.rest;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.frontend.rest.format.BodyWriter;
import io.howdah.coordinator.frontend.rest.format.Values;
import io.howdah.coordinator.frontend.rest.forward.Forwarding;
import io.howdah.coordinator.frontend.rest.http.ClientConnection;
import io.howdah.coordinator.frontend.rest.http.Headers;
import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.Session;
import io.howdah.model.SqlError;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.headers.Header;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.SQL)
@RestController
final class BatchController {
    private final SqlCalls calls;
    private final Forwarding forwarding;

    BatchController(SqlCalls calls, Forwarding forwarding) {
        this.forwarding = forwarding;
        this.calls = calls;
    }

    record Statement(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
            String sql,

            @Nullable List<JsonArgument> params) {}

    record Batch(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
            List<@Nullable Statement> statements,

            @Schema(description = ApiDescription.SESSION) @Nullable
            String session,

            @Nullable Values values,

            @Schema(description = ApiDescription.TIMEOUT) @Nullable
            Long timeoutMs) {
        List<Request> requests() {
            return Require.field("statements", statements).stream()
                    .map(statement -> Require.field("sql", statement))
                    .map(statement -> JsonArgument.request(statement.sql(), statement.params()))
                    .toList();
        }
    }

    @Operation(
            summary = "Run statements, all or nothing",
            description = "A failure's problem has `statementIndex`, counted from 0.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content =
                                    @Content(
                                            schema = @Schema(implementation = Batch.class),
                                            examples = @ExampleObject("""
                            {"statements": [
                              {"sql": "CREATE TABLE IF NOT EXISTS notes (id int, body text) DISTRIBUTED BY (id)"},
                              {"sql": "INSERT INTO notes VALUES ($1, $2)", "params": [1, "first"]},
                              {"sql": "SELECT count(*) FROM notes"}]}"""))))
    @ApiResponse(
            responseCode = "200",
            description = "A result for each statement.",
            headers = @Header(name = Headers.QUERY_ID, schema = @Schema(type = "string")),
            content = @Content(schema = @Schema(implementation = Replies.Results.class)))
    @PostMapping(path = "/v1/batch", consumes = APPLICATION_JSON_VALUE, produces = APPLICATION_JSON_VALUE)
    void batch(
            @RequestBody Batch batch,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response) {
        Require.knownParameters(request, List.of());
        if (forwarding.toSession(batch.session(), request, response)) {
            return;
        }
        List<Request> requests = batch.requests();
        String sql = String.join(";\n", requests.stream().map(Request::sql).toList());
        ChunkedBody body = new ChunkedBody(request, response, APPLICATION_JSON_VALUE);
        try (BatchResults results = new BatchResults()) {
            try (SqlCalls.Call call = calls.start(sql, caller, batch.session(), batch.timeoutMs(), request, response)) {
                call.cancelIfClientLeaves();
                call.inSession(session -> run(session, requests, call, results));
            }
            results.writeTo(new BodyWriter(body), requireNonNullElse(batch.values(), Values.JSON));
        } catch (RuntimeException e) {
            if (body.hasBegun()) {
                ClientConnection.of(request).abort();
            }
            throw e;
        }
    }

    private static BatchResults run(Session session, List<Request> requests, SqlCalls.Call call, BatchResults results) {
        try {
            Request.runBatch(requests, session, call.cancellation(), results);
            return results;
        } catch (SqlError e) {
            throw new Refusal(e, Map.of("statementIndex", results.count()));
        }
    }
}
