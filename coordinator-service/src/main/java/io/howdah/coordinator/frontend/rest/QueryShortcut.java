package io.howdah.coordinator.frontend.rest;

import static org.springframework.http.MediaType.ALL_VALUE;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.howdah.coordinator.frontend.BearerTokens;
import io.howdah.coordinator.frontend.rest.http.BodyLimit;
import io.howdah.coordinator.frontend.rest.http.ManagementPort;
import io.howdah.coordinator.frontend.rest.http.ProblemAdvice;
import io.howdah.coordinator.session.Caller;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/**
 * Takes the commonest request, a short JSON query with a good token, straight to its controller. Spring's filters and
 * its mapping cost as much as a key lookup does. Any other request goes the usual way, which also refuses what is wrong.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
@SuppressWarnings("serial") // A filter is never stored.
final class QueryShortcut extends HttpFilter {
    private final QueryController controller;
    private final BearerTokens tokens;
    private final BodyLimit limit;
    private final ManagementPort management;
    private final ProblemAdvice problems;
    private final ObjectReader reader;

    QueryShortcut(
            QueryController controller,
            BearerTokens tokens,
            BodyLimit limit,
            ManagementPort management,
            ProblemAdvice problems,
            JsonMapper json) {
        this.controller = controller;
        this.tokens = tokens;
        this.limit = limit;
        this.management = management;
        this.problems = problems;
        this.reader = json.readerFor(QueryController.Query.class);
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Optional<Caller> caller = isPlainQuery(request)
                ? tokens.callerOf(request.getHeader(HttpHeaders.AUTHORIZATION))
                : Optional.empty();
        if (caller.isEmpty()) {
            chain.doFilter(request, response);
            return;
        }
        try {
            controller.query(read(request), null, null, null, null, caller.get(), request, response);
        } catch (IOException | RuntimeException e) {
            problems.handle(e, response);
        } catch (Error e) {
            problems.handle(new ServletException(e), response);
        }
    }

    private boolean isPlainQuery(HttpServletRequest request) {
        String accept = request.getHeader(HttpHeaders.ACCEPT);
        return request.getRequestURI().equals(QueryController.PATH)
                && request.getMethod().equals("POST")
                && request.getQueryString() == null
                && APPLICATION_JSON_VALUE.equals(request.getContentType())
                && (accept == null || accept.equals(APPLICATION_JSON_VALUE) || accept.equals(ALL_VALUE))
                && limit.isSmall(request)
                && !management.matches(request);
    }

    private QueryController.Query read(HttpServletRequest request) throws IOException {
        JacksonException cause = null;
        try {
            QueryController.Query query = reader.readValue(BodyLimit.readSmall(request));
            if (query != null) {
                return query;
            }
        } catch (JacksonException e) {
            cause = e;
        }
        throw new HttpMessageNotReadableException("the body is no query", cause, new ServletServerHttpRequest(request));
    }
}
