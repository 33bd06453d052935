package io.howdah.coordinator.frontend.rest.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.validation.BindException;
import org.springframework.validation.FieldError;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpMediaTypeException;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.resource.NoResourceFoundException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Answers whatever a controller or Spring throws with problem JSON. */
@ControllerAdvice
public final class ProblemAdvice {
    @ExceptionHandler
    public void handle(Exception thrown, HttpServletResponse response) throws IOException {
        if (thrown instanceof ErrorResponse framework) {
            framework.getHeaders().toSingleValueMap().forEach(response::setHeader);
        }
        Problems.send(describe(thrown), response);
    }

    private static ProblemDetail describe(Exception thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof SqlError || cause instanceof Refusal) {
                return Problems.describe(cause);
            }
        }
        return switch (thrown) {
            case HttpMessageNotReadableException e -> Problems.describe(unreadable(e));
            case MethodArgumentTypeMismatchException e -> invalid(e.getName(), e.getValue());
            case BindException e
            when e.hasFieldErrors() -> {
                FieldError field = e.getFieldErrors().getFirst();
                yield invalid(field.getField(), field.getRejectedValue());
            }
            case HttpMediaTypeException e -> {
                ProblemDetail problem = fromFramework(e);
                problem.setProperty("hint", "This call's media types are " + e.getSupportedMediaTypes() + ".");
                yield problem;
            }
            case NoResourceFoundException e -> {
                ProblemDetail problem = Problems.describe(e.getStatusCode(), "there is nothing at this path");
                problem.setProperty("hint", "/swagger-ui.html lists the calls.");
                yield problem;
            }
            case ErrorResponse e -> fromFramework(e);
            case UncheckedIOException e -> describe(requireNonNull(e.getCause()));
            case IOException e -> Problems.describe(HttpStatus.BAD_REQUEST, "the request broke off: " + e.getMessage());
            default -> Problems.describe(thrown);
        };
    }

    private static ProblemDetail invalid(String parameter, @Nullable Object value) {
        return Problems.describe(new SqlError(
                SqlState.INVALID_PARAMETER_VALUE,
                "invalid value for parameter \"" + parameter + "\": \"" + value + "\""));
    }

    private static ProblemDetail fromFramework(ErrorResponse error) {
        return Problems.describe(
                error.getStatusCode(), requireNonNullElse(error.getBody().getDetail(), "the request is not valid"));
    }

    private static SqlError unreadable(HttpMessageNotReadableException thrown) {
        return switch (thrown.getCause()) {
            case null -> malformed("the request has no body");
            case UnrecognizedPropertyException e ->
                malformed("unknown field \"" + path(e) + "\"")
                        .withHint("The fields are " + e.getKnownPropertyIds() + ".");
            case MismatchedInputException e
            when !e.getPath().isEmpty() -> malformed("field \"" + path(e) + "\" has a value of the wrong kind");
            case MismatchedInputException e -> malformed("the body must be one JSON object");
            case JacksonException e ->
                malformed("the body is not valid JSON").withDetail(String.valueOf(e.getOriginalMessage()));
            case Throwable e ->
                malformed("the body could not be read")
                        .withDetail(String.valueOf(
                                NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
        };
    }

    private static String path(JacksonException e) {
        return e.getPath().stream()
                .map(step -> requireNonNullElse(step.getPropertyName(), Integer.toString(step.getIndex())))
                .collect(joining("."));
    }

    private static SqlError malformed(String message) {
        return new SqlError(SqlState.PROTOCOL_VIOLATION, message);
    }
}
