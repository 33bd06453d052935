package io.howdah.coordinator.frontend.rest.http;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.env.DefaultPropertiesPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.security.web.util.matcher.RequestMatcher;
import org.springframework.stereotype.Component;

/** Matches the requests that came to the management port, if there is one. */
@Component
public final class ManagementPort implements RequestMatcher {
    private static final int NONE = -1;

    private final int port;

    ManagementPort(ConfigurableEnvironment environment) {
        boolean separate = ManagementPortType.get(environment) == ManagementPortType.DIFFERENT;
        port = separate ? environment.getRequiredProperty("management.server.port", Integer.class) : NONE;
        if (separate) {
            // Spring's default is every address, and it refuses this setting where there is no such port.
            DefaultPropertiesPropertySource.addOrMerge(
                    Map.of("management.server.address", "${server.address}"), environment.getPropertySources());
        }
    }

    @Override
    public boolean matches(HttpServletRequest request) {
        return request.getLocalPort() == port;
    }
}
