package io.howdah.coordinator.frontend.rest.http;

import io.howdah.model.Logs;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.apache.coyote.Processor;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.slf4j.MDC;

/** The two things about a request's connection that the servlet API hides. Valid only while the request runs. */
public final class ClientConnection {
    private static final String ATTRIBUTE = ClientConnection.class.getName();
    /** A place among a request's notes that Tomcat does not use. */
    private static final int SOCKET_NOTE = 20;

    private final org.apache.coyote.Request request;

    private ClientConnection(org.apache.coyote.Request request) {
        this.request = request;
    }

    public static ClientConnection of(ServletRequest request) {
        return (ClientConnection) request.getAttribute(ATTRIBUTE);
    }

    /** Whether the client has hung up. Any one thread may ask, once the request's body has been read. */
    boolean isClosed() {
        try {
            // This reads without blocking, and leaves a pipelined request in the socket's buffer.
            if (request.getNote(SOCKET_NOTE) instanceof SocketWrapperBase<?> socket) {
                socket.isReadyForRead();
            }
            return false;
        } catch (IOException endOfStream) {
            return true;
        }
    }

    /** Ends the connection without the response's last chunk, so that the client sees it fail. */
    public void abort() {
        request.action(ActionCode.CLOSE_NOW, null);
    }

    /** Tomcat's usual protocol, but with each request's socket in reach. */
    public static final class Protocol extends Http11NioProtocol {
        @Override
        protected Processor createProcessor() {
            return new Http11Processor(this, getAdapter()) {
                @Override
                public SocketState service(SocketWrapperBase<?> socket) throws IOException {
                    getRequest().setNote(SOCKET_NOTE, socket);
                    return super.service(socket);
                }
            };
        }
    }

    /** Gives each request its connection. */
    static final class Valve extends ValveBase {
        Valve() {
            super(true);
        }

        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            request.setAttribute(ATTRIBUTE, new ClientConnection(request.getCoyoteRequest()));
            try {
                getNext().invoke(request, response);
            } finally {
                // Only now, since a call's failure is logged after the call has ended.
                MDC.remove(Logs.QUERY_ID);
            }
        }
    }
}
