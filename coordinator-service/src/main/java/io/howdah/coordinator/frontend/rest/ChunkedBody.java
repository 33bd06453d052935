package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.format.BodyWriter;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;

/** A successful reply's body. Until its first bytes, the reply can still become an error. */
final class ChunkedBody implements BodyWriter.Drain {
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final String contentType;
    private boolean begun;
    private boolean broken;

    ChunkedBody(HttpServletRequest request, HttpServletResponse response, String contentType) {
        this.request = request;
        this.response = response;
        this.contentType = contentType;
    }

    boolean hasBegun() {
        return begun;
    }

    boolean isBroken() {
        return broken;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        if (!begun) {
            begun = true;
            response.setContentType(contentType);
            if (request.getProtocol().equals("HTTP/1.1")) {
                // This makes even a short body chunked, without the second packet that a flush would cost.
                response.setTrailerFields(Map::of);
            }
        }
        try {
            response.getOutputStream().write(bytes, offset, length);
        } catch (IOException e) {
            throw lost();
        }
    }

    void flush() {
        try {
            response.flushBuffer();
        } catch (IOException e) {
            throw lost();
        }
    }

    private SqlError lost() {
        broken = true;
        return new SqlError(SqlState.QUERY_CANCELED, "canceling statement due to the client's disconnect");
    }
}
