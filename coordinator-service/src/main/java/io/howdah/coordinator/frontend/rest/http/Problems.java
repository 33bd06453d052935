package io.howdah.coordinator.frontend.rest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.coordinator.session.OpenSessions;
import io.howdah.model.ErrorFields;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.json.ProblemDetailJacksonMixin;
import tools.jackson.databind.json.JsonMapper;

/** Errors as RFC 9457 problems, each with a SQLSTATE. */
public final class Problems {
    private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
    private static final JsonMapper JSON = JsonMapper.builder()
            .addMixIn(ProblemDetail.class, ProblemDetailJacksonMixin.class)
            .build();

    private Problems() {}

    /** Anything but an SQL error is a fault of Howdah's, and is logged. */
    public static ProblemDetail describe(Throwable thrown) {
        return switch (thrown) {
            case Refusal refusal -> refusal.problem();
            case SqlError error -> describe(status(error.sqlState()), error);
            default -> {
                LOG.error("A request failed unexpectedly", thrown);
                yield describe(new SqlError(SqlState.INTERNAL_ERROR, "internal error")
                        .withDetail(thrown.getClass().getName())
                        .withHint("The coordinator's log has the cause."));
            }
        };
    }

    static ProblemDetail describe(HttpStatusCode status, SqlError error) {
        ErrorFields failure = error.fields();
        ProblemDetail problem = ProblemDetail.forStatusAndDetail(status, failure.message());
        problem.setProperty("sqlState", failure.sqlState());
        if (failure.position() > 0) {
            problem.setProperty("position", failure.position());
        }
        add(problem, "hint", failure.hint());
        add(problem, "errorDetail", failure.detail());
        add(problem, "constraint", failure.constraint());
        add(problem, "table", failure.table());
        add(problem, "column", failure.column());
        add(problem, "node", failure.node());
        return problem;
    }

    /** For what the web server or the framework refuses. */
    static ProblemDetail describe(HttpStatusCode status, String message) {
        String sqlState = switch (status.value()) {
            case 404 -> SqlState.UNDEFINED_OBJECT;
            case 413 -> SqlState.PROGRAM_LIMIT_EXCEEDED;
            case 500 -> SqlState.INTERNAL_ERROR;
            default -> SqlState.PROTOCOL_VIOLATION;
        };
        return describe(status, new SqlError(sqlState, message));
    }

    private static void add(ProblemDetail problem, String name, String value) {
        if (!value.isEmpty()) {
            problem.setProperty(name, value);
        }
    }

    /** A cancelled statement is not a 408, and one whose outcome is unknown not a 503: clients repeat those. */
    static HttpStatus status(String sqlState) {
        return switch (sqlState) {
            case SqlState.PROTOCOL_VIOLATION -> HttpStatus.BAD_REQUEST;
            case SqlState.INSUFFICIENT_PRIVILEGE -> HttpStatus.FORBIDDEN;
            case OpenSessions.NO_SUCH_SESSION -> HttpStatus.NOT_FOUND;
            case SqlState.QUERY_CANCELED -> HttpStatus.CONFLICT;
            case SqlState.TRANSACTION_RESOLUTION_UNKNOWN -> HttpStatus.INTERNAL_SERVER_ERROR;
            default ->
                switch (sqlState.substring(0, 2)) {
                    case "23", "25", "40", "55" -> HttpStatus.CONFLICT;
                    case "08", "53", "57" -> HttpStatus.SERVICE_UNAVAILABLE;
                    case "28", "58", "F0", "XX" -> HttpStatus.INTERNAL_SERVER_ERROR;
                    default -> HttpStatus.BAD_REQUEST;
                };
        };
    }

    public static String json(ProblemDetail problem) {
        return JSON.writeValueAsString(problem);
    }

    /** Sends problem JSON, whatever the client accepts. */
    static void send(ProblemDetail problem, HttpServletResponse response) throws IOException {
        if (!response.isCommitted()) {
            response.resetBuffer();
            response.setStatus(problem.getStatus());
            response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
            response.getOutputStream().write(json(problem).getBytes(UTF_8));
        }
    }
}
