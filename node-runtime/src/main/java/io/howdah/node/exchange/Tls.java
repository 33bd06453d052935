package io.howdah.node.exchange;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.StringUtils;

/**
 * TLS between the services, and for the API.
 *
 * @param bundle has this service's certificate, and the authorities that it trusts. Without one, nothing is encrypted
 * @param coordinatorName what another coordinator's certificate must name, in place of its address
 */
@ConfigurationProperties("howdah.tls")
public record Tls(@Nullable String bundle, @Nullable String coordinatorName) {
    public Optional<SslBundle> bundleIn(SslBundles bundles) {
        return Optional.ofNullable(bundle).filter(StringUtils::hasText).map(bundles::getBundle);
    }

    /** Gives the bundle to the server whose settings have this prefix. Spring takes even an empty name for a wish for TLS. */
    public static ApplicationContextInitializer<ConfigurableApplicationContext> forServer(String prefix) {
        return context -> {
            ConfigurableEnvironment environment = context.getEnvironment();
            String name = environment.getProperty("howdah.tls.bundle", "");
            if (StringUtils.hasText(name)) {
                environment
                        .getPropertySources()
                        .addLast(new MapPropertySource("howdah.tls", Map.of(prefix + ".ssl.bundle", name)));
            }
        };
    }
}
