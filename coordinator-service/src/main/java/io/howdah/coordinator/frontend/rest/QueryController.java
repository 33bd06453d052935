package io.howdah.coordinator.frontend.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import io.howdah.coordinator.frontend.rest.format.Values;
import io.howdah.coordinator.frontend.rest.forward.Forwarding;
import io.howdah.coordinator.frontend.rest.http.ClientConnection;
import io.howdah.coordinator.frontend.rest.http.Headers;
import io.howdah.coordinator.session.Caller;
import io.howdah.model.SqlError;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.headers.Header;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Its parameters say {@code required = false}, or Spring would parse their annotations anew for each request. */
@Tag(name = ApiDescription.SQL)
@RestController
@RequestMapping(
        path = QueryController.PATH,
        produces = {APPLICATION_JSON_VALUE, APPLICATION_NDJSON_VALUE, ResultFormat.CSV_VALUE})
final class QueryController {
    static final String PATH = "/v1/query";

    private static final String SQL_VALUE = "application/sql";
    private static final List<String> PARAMETERS = List.of("session", "values", "timeoutMs", "spreadsheet");

    private final SqlCalls calls;
    private final Forwarding forwarding;

    QueryController(SqlCalls calls, Forwarding forwarding) {
        this.forwarding = forwarding;
        this.calls = calls;
    }

    record Query(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED, description = "One statement, or several.") @Nullable
            String sql,

            @Schema(description = "The values of $1, $2 and so on.") @Nullable
            List<JsonArgument> params,

            @Schema(description = ApiDescription.SESSION) @Nullable
            String session,

            @Nullable Values values,

            @Schema(description = ApiDescription.TIMEOUT) @Nullable
            Long timeoutMs,

            @Schema(description = "Whether the result, or the error, says what has become of each statement.") @Nullable
            Boolean outcomes) {}

    @Operation(
            summary = "Run SQL",
            description = """
                    Several statements run as one transaction, and the last one's result streams back. \
                    A field of the body takes the place of the query parameter with its name.""",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            required = true,
                            content = {
                                @Content(
                                        mediaType = APPLICATION_JSON_VALUE,
                                        schema = @Schema(implementation = Query.class),
                                        examples = @ExampleObject("""
                                        {"sql": "SELECT n, n * n AS square FROM generate_series(1, $1::int) n",
                                         "params": [3]}""")),
                                @Content(
                                        mediaType = SQL_VALUE,
                                        schema = @Schema(type = "string"),
                                        examples = @ExampleObject("SELECT version()"))
                            }))
    @ApiResponse(
            responseCode = "200",
            description = """
                    The result. After a late error, JSON ends with an "error" member, NDJSON with an "error" line, \
                    and CSV with a broken connection.""",
            headers = @Header(name = Headers.QUERY_ID, schema = @Schema(type = "string")),
            content = {
                @Content(mediaType = APPLICATION_JSON_VALUE, schema = @Schema(implementation = Replies.Result.class)),
                @Content(mediaType = APPLICATION_NDJSON_VALUE, schema = @Schema(type = "string")),
                @Content(mediaType = ResultFormat.CSV_VALUE, schema = @Schema(type = "string"))
            })
    @PostMapping(consumes = APPLICATION_JSON_VALUE)
    void query(
            @RequestBody Query query,
            @Parameter(description = ApiDescription.SESSION) @RequestParam(required = false) @Nullable String session,
            @RequestParam(required = false) @Nullable Values values,
            @Parameter(description = ApiDescription.TIMEOUT) @RequestParam(required = false) @Nullable Long timeoutMs,
            @Parameter(
                            description =
                                    "For CSV: start with a BOM, and put ' before a value that a spreadsheet would run or round.")
                    @RequestParam(required = false)
                    @Nullable
                    Boolean spreadsheet,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response) {
        Require.knownParameters(request, PARAMETERS);
        if (forwarding.toSession(either(query.session(), session), request, response)) {
            return;
        }
        Request statement = JsonArgument.request(query.sql(), query.params());
        Values style = requireNonNullElse(either(query.values(), values), Values.JSON);
        ResultFormat format = ResultFormat.accepted(request.getHeader(HttpHeaders.ACCEPT));
        StreamedResult result = new StreamedResult(
                new ChunkedBody(request, response, format.contentType),
                ClientConnection.of(request),
                out -> format.encoder(out, style, requireNonNullElse(spreadsheet, false)));
        result.send(sink -> {
            try (SqlCalls.Call call = calls.start(
                    statement.sql(),
                    caller,
                    either(query.session(), session),
                    either(query.timeoutMs(), timeoutMs),
                    request,
                    response)) {
                call.cancelIfClientLeaves();
                if (requireNonNullElse(query.outcomes(), false)) {
                    ScriptLog log = new ScriptLog(either(query.session(), session) != null);
                    call.inSession(open -> statement.run(open, call.cancellation(), log, sink));
                    result.report(log.outcomes());
                } else {
                    call.inSession(open -> statement.run(open, call.cancellation(), sink));
                }
            }
        });
    }

    /** Described with {@link #query}, since OpenAPI has one operation for a path and a method. */
    @Hidden
    @PostMapping(consumes = SQL_VALUE)
    void bareQuery(
            @RequestBody byte[] sql,
            @RequestParam(required = false) @Nullable String session,
            @RequestParam(required = false) @Nullable Values values,
            @RequestParam(required = false) @Nullable Long timeoutMs,
            @RequestParam(required = false) @Nullable Boolean spreadsheet,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response) {
        Charset charset = MediaType.parseMediaType(request.getContentType()).getCharset();
        Query query = new Query(decode(sql, requireNonNullElse(charset, UTF_8)), null, null, null, null, null);
        query(query, session, values, timeoutMs, spreadsheet, caller, request, response);
    }

    private static String decode(byte[] bytes, Charset charset) {
        try {
            String sql = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return sql.startsWith("\uFEFF") ? sql.substring(1) : sql;
        } catch (CharacterCodingException e) {
            throw new SqlError("22021", "the statement has bytes that are not " + charset)
                    .withHint("Name its charset, as in \"Content-Type: application/sql; charset=windows-1252\".");
        }
    }

    private static <T> @Nullable T either(@Nullable T field, @Nullable T parameter) {
        return field == null ? parameter : field;
    }
}
