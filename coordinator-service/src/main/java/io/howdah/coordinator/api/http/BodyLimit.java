package io.howdah.coordinator.api.http;

import io.howdah.coordinator.cluster.Limits;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpStatus;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/** Limits every body that is read into memory. A load streams its own, and has no limit. */
@ControllerAdvice
final class BodyLimit extends RequestBodyAdviceAdapter {
    private final int limit;

    BodyLimit(Limits limits) {
        limit = Math.toIntExact(limits.statementSize().toBytes());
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
        byte[] body = message.getBody().readNBytes(declared < 0 ? limit + 1 : (int) declared);
        require(body.length);
        return new Read(message.getHeaders(), new ByteArrayInputStream(body));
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
