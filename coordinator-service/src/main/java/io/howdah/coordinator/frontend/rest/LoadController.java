package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;

import io.howdah.coordinator.frontend.rest.forward.Forwarding;
import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.coordinator.session.Caller;
import io.howdah.coordinator.session.load.Loader;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadOptions;
import io.howdah.coordinator.session.load.read.RowSource;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.lexer.Tokens;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = ApiDescription.SQL)
@RestController
final class LoadController {
    private final SqlCalls calls;
    private final Forwarding forwarding;
    private final Loader loader;

    LoadController(SqlCalls calls, Loader loader, Forwarding forwarding) {
        this.forwarding = forwarding;
        this.calls = calls;
        this.loader = loader;
    }

    record Loaded(
            long rowCount,

            @Schema(description = "Titles and empty rows, if there were any.") @Nullable
            Long skippedLines) {}

    @Operation(
            summary = "Load a file into a table",
            description = "Streamed, and all or nothing. An error names the line, and any option that would settle it.",
            requestBody =
                    @RequestBody(
                            required = true,
                            content = {
                                @Content(
                                        mediaType = ResultFormat.CSV_VALUE,
                                        schema = @Schema(type = "string"),
                                        examples = @ExampleObject("id,body\n2,second\n3,third\n")),
                                @Content(
                                        mediaType = APPLICATION_NDJSON_VALUE,
                                        schema = @Schema(type = "string"),
                                        examples = @ExampleObject("\"{\\\"id\\\": 4}\\n{\\\"id\\\": 5}\\n\""))
                            }))
    @PostMapping(
            path = "/v1/tables/{table}/rows",
            consumes = {ResultFormat.CSV_VALUE, APPLICATION_NDJSON_VALUE},
            produces = APPLICATION_JSON_VALUE)
    @Nullable
    Loaded load(
            @Parameter(description = "A table or schema.table, as SQL spells it.", example = "notes") @PathVariable
                    String table,
            @ParameterObject LoadParameters parameters,
            @Parameter(description = "The unquoted CSV text that means NULL. Default: nothing.")
                    @RequestParam(name = LoadParameters.NULL)
                    @Nullable
                    String nullText,
            @AuthenticationPrincipal Caller caller,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        Require.knownParameters(request, LoadParameters.NAMES);
        if (forwarding.toSession(parameters.session(), request, response)) {
            return null;
        }
        if (request.getHeader(HttpHeaders.CONTENT_ENCODING) != null) {
            throw new Refusal(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                    SqlError.unsupported("a load cannot have a Content-Encoding", "Send the file uncompressed."));
        }
        LoadOptions options = parameters.options(MediaType.parseMediaType(request.getContentType()), nullText);
        String sql = "COPY " + table + " FROM STDIN";
        try (SqlCalls.Call call =
                calls.start(sql, caller, parameters.session(), parameters.timeoutMs(), request, response)) {
            InputStream body = new Body(request.getInputStream(), call);
            Loader.Loaded loaded = call.inSession(session -> session.serve(
                    call.cancellation(),
                    () -> session.load(
                            new Tokens(sql),
                            work -> loader.load(
                                    work,
                                    table,
                                    (columns, required, rowLimit) ->
                                            RowSource.open(body, options, columns, required, rowLimit)),
                            Loader.Loaded::rowCount,
                            session::sync)));
            return new Loaded(loaded.rowCount(), loaded.skippedLines() == 0 ? null : loaded.skippedLines());
        } catch (LineError e) {
            throw new Refusal(e.error(), Map.of("line", e.line()));
        } catch (SqlError e) {
            throw e.is(SqlState.UNDEFINED_TABLE) || e.is("3F000") ? new Refusal(HttpStatus.NOT_FOUND, e) : e;
        }
    }

    /** Lets a cancel stop a load whose client is slow. Until the end, reading is what notices a client leave. */
    private static final class Body extends FilterInputStream {
        private final SqlCalls.Call call;
        private boolean ended;

        Body(InputStream body, SqlCalls.Call call) {
            super(body);
            this.call = call;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            call.cancellation().check();
            int count = ended ? -1 : in.read(buffer, offset, length);
            if (count < 0 && !ended) {
                ended = true;
                call.cancelIfClientLeaves();
            }
            return count;
        }
    }
}
