package io.howdah.coordinator.frontend.rest.http;

import io.howdah.coordinator.cluster.membership.Limits;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.ServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpStatus;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/** Limits every body that is read into memory. A load streams its own, and has no limit. */
@ControllerAdvice
public final class BodyLimit extends RequestBodyAdviceAdapter {
    private static final String BODY = BodyLimit.class.getName();
    private static final int SMALL = 128 * 1024;
    /** Parsing and planning a statement takes many times its size. */
    private static final int HEAP_PER_BYTE = 32;

    private final int limit;
    private final Duration patience;
    /** The bytes of large requests that may be served at once. */
    private final Semaphore room;

    BodyLimit(Limits limits) {
        limit = Math.toIntExact(limits.statementSize().toBytes());
        patience = limits.transactionWait();
        room = new Semaphore(
                Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_PER_BYTE, limit, Integer.MAX_VALUE), true);
    }

    private record Read(HttpHeaders headers, InputStream body) implements HttpInputMessage {
        @Override
        public HttpHeaders getHeaders() {
            return headers;
        }

        @Override
        public InputStream getBody() {
            return body;
        }
    }

    @Override
    public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> converter) {
        return true;
    }

    @Override
    public HttpInputMessage beforeBodyRead(
            HttpInputMessage message,
            MethodParameter parameter,
            Type type,
            Class<? extends HttpMessageConverter<?>> converter)
            throws IOException {
        long declared = message.getHeaders().getContentLength();
        require(declared);
        byte[] body = message.getBody().readNBytes(SMALL);
        if (body.length == SMALL) {
            awaitRoom(declared < 0 ? limit : (int) declared);
            body = new SequenceInputStream(new ByteArrayInputStream(body), message.getBody()).readNBytes(limit + 1);
        }
        require(body.length);
        RequestContextHolder.currentRequestAttributes().setAttribute(BODY, body, RequestAttributes.SCOPE_REQUEST);
        return new Read(message.getHeaders(), new ByteArrayInputStream(body));
    }

    /** Whether the request declares a body that is within the limit, and needs to wait for no room. */
    public boolean isSmall(ServletRequest request) {
        long declared = request.getContentLengthLong();
        return declared > 0 && declared < SMALL && declared <= limit;
    }

    /** Reads a body that {@link #isSmall}. */
    public static byte[] readSmall(ServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(request.getContentLength());
        request.setAttribute(BODY, body);
        return body;
    }

    /** The body as it came, if it has been read into memory. */
    public static byte @Nullable [] bodyOf(ServletRequest request) {
        return (byte[]) request.getAttribute(BODY);
    }

    private void awaitRoom(int bytes) throws IOException {
        try {
            if (!room.tryAcquire(bytes, patience.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "too many large requests are running")
                        .withHint("Try again, or give the coordinator a larger heap.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
        RequestContextHolder.currentRequestAttributes()
                .registerDestructionCallback("room", () -> room.release(bytes), RequestAttributes.SCOPE_REQUEST);
    }

    private void require(long length) {
        if (length > limit) {
            throw new Refusal(
                    HttpStatus.CONTENT_TOO_LARGE,
                    new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "the request is too large")
                            .withHint("The limit, howdah.limits.statement-size, is " + limit
                                    + " bytes. Send many rows to /v1/tables/{table}/rows."));
        }
    }
}
