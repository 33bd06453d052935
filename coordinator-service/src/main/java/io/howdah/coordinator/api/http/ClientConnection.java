package io.howdah.coordinator.api.http;

import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;

/** The two things about a request's connection that the servlet API hides. Valid only while the request runs. */
public final class ClientConnection {
    private static final String ATTRIBUTE = ClientConnection.class.getName();

    private final org.apache.coyote.Request request;

    private ClientConnection(org.apache.coyote.Request request) {
        this.request = request;
    }

    public static ClientConnection of(ServletRequest request) {
        return (ClientConnection) request.getAttribute(ATTRIBUTE);
    }

    /** Whether the client has hung up. Any one thread may ask, once the request's body has been read. */
    boolean isClosed() {
        // Tomcat reads without blocking, and reports the end of the stream as one byte. A pipelined request has more.
        request.action(ActionCode.AVAILABLE, true);
        return request.getAvailable() == 1;
    }

    /** Ends the connection without the response's last chunk, so that the client sees it fail. */
    public void abort() {
        request.action(ActionCode.CLOSE_NOW, null);
    }

    /** Gives each request its connection. */
    static final class Valve extends ValveBase {
        Valve() {
            super(true);
        }

        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            request.setAttribute(ATTRIBUTE, new ClientConnection(request.getCoyoteRequest()));
            getNext().invoke(request, response);
        }
    }
}
