package io.howdah.coordinator.frontend.rest.http;

import io.howdah.node.loop.Loops;
import java.io.IOException;
import java.io.Writer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;

/** What only the web server itself can do. */
@Configuration(proxyBeanMethods = false)
class TomcatConfiguration {
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> valves() {
        return factory -> {
            factory.setProtocol(ClientConnection.Protocol.class.getName());
            factory.addProtocolHandlerCustomizers(protocol -> protocol.setExecutor(Loops::start));
            // A name in a path may have any character.
            factory.addConnectorCustomizers(connector -> {
                connector.setEncodedSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
                connector.setEncodedReverseSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
            });
            factory.addContextValves(new ClientConnection.Valve());
            factory.addContextCustomizers(
                    context -> context.getParent().getPipeline().addValve(new ProblemReport()));
        };
    }

    /** Problem JSON for a request that never reached a controller, such as one with a malformed URL. */
    private static final class ProblemReport extends ErrorReportValve {
        @Override
        protected void report(Request request, Response response, @Nullable Throwable thrown) {
            if (response.getStatus() < 400 || response.getContentWritten() > 0 || !response.setErrorReported()) {
                return;
            }
            HttpStatusCode status = HttpStatusCode.valueOf(response.getStatus());
            ProblemDetail problem = Problems.describe(
                    status, status.is4xxClientError() ? "the URL or a header is not valid" : "the request failed");
            response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
            try {
                Writer body = response.getReporter();
                if (body != null) {
                    body.write(Problems.json(problem));
                    response.finishResponse();
                }
            } catch (IOException e) {
                getContainer().getLogger().debug("The client left before its error was sent", e);
            }
        }
    }
}
