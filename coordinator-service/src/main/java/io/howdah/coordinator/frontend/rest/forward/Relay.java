package io.howdah.coordinator.frontend.rest.forward;

import io.howdah.coordinator.frontend.rest.http.BodyLimit;
import io.howdah.coordinator.frontend.rest.http.ClientConnection;
import io.howdah.coordinator.frontend.rest.http.Disconnects;
import io.howdah.coordinator.frontend.rest.http.Headers;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * One call on its way through this coordinator to another. The request's own thread copies both ways, so the slower
 * side sets the pace. What breaks off on one side must break off on the other, and never look whole.
 */
final class Relay {
    private static final int BUFFER_BYTES = 32 * 1024;
    private static final List<String> REPLY_HEADERS = List.of(HttpHeaders.CONTENT_TYPE, Headers.QUERY_ID);

    private final CoordinatorClient client;
    private final Disconnects disconnects;
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final ClientConnection connection;
    private final HttpUriRequestBase onward;
    private @Nullable IOException brokenUpload;

    Relay(
            CoordinatorClient client,
            String address,
            Disconnects disconnects,
            HttpServletRequest request,
            HttpServletResponse response) {
        this.client = client;
        this.disconnects = disconnects;
        this.request = request;
        this.response = response;
        this.connection = ClientConnection.of(request);
        this.onward = client.copy(request, address);
    }

    /** Returns false if nothing listens at the address. */
    boolean run() {
        byte[] kept = BodyLimit.bodyOf(request);
        if (kept != null) {
            onward.setEntity(new ByteArrayEntity(kept, null));
            disconnects.watch(connection, this::cancel);
        } else if (request.getMethod().equals("POST")) {
            onward.setEntity(new EntityTemplate(-1, null, null, this::upload));
        }
        try {
            return client.send(onward, this::answer);
        } catch (ConnectException refused) {
            return false;
        } catch (IOException e) {
            return fail(e);
        } catch (IllegalStateException e) {
            // The library says this of a request that is cancelled before it has a connection.
            if (!onward.isCancelled()) {
                throw e;
            }
            return fail(new IOException(e));
        } finally {
            disconnects.forget(connection);
        }
    }

    void cancel() {
        onward.cancel();
    }

    private void upload(OutputStream out) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = readUpload(buffer); count >= 0; count = readUpload(buffer)) {
            out.write(buffer, 0, count);
            out.flush();
        }
        disconnects.watch(connection, this::cancel);
    }

    private int readUpload(byte[] buffer) throws IOException {
        try {
            return request.getInputStream().read(buffer);
        } catch (IOException e) {
            brokenUpload = e;
            // Otherwise the library would end the body properly, and half a file would be loaded.
            cancel();
            throw e;
        }
    }

    private boolean answer(ClassicHttpResponse reply) throws IOException {
        response.setStatus(reply.getCode());
        for (String name : REPLY_HEADERS) {
            for (Header header : reply.getHeaders(name)) {
                response.setHeader(name, header.getValue());
            }
        }
        if (reply.getEntity() == null) {
            return true;
        }
        try {
            InputStream body = reply.getEntity().getContent();
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
                response.getOutputStream().write(buffer, 0, count);
                response.flushBuffer();
            }
            return true;
        } catch (IOException e) {
            // Otherwise the library would read the rest of the result, to use the connection again.
            cancel();
            throw e;
        }
    }

    private boolean fail(IOException cause) {
        if (response.isCommitted()) {
            connection.abort();
            return true;
        }
        if (brokenUpload != null) {
            throw new UncheckedIOException(brokenUpload);
        }
        String detail = String.valueOf(cause.getMessage());
        if (cause instanceof ConnectTimeoutException
                || cause instanceof NoRouteToHostException
                || cause instanceof UnknownHostException
                || cause instanceof SSLHandshakeException
                || cause instanceof SSLPeerUnverifiedException) {
            throw new SqlError(
                            SqlState.CONNECTION_FAILURE, "the coordinator that must serve this call is not reachable")
                    .withDetail(detail)
                    .withHint("Nothing was done. Try again, or open a new session.");
        }
        throw new SqlError(
                        SqlState.TRANSACTION_RESOLUTION_UNKNOWN,
                        "the connection to the coordinator that served this call broke")
                .withDetail(detail)
                .withHint("The call may or may not have taken effect.");
    }
}
