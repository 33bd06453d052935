package io.howdah.coordinator.cluster.membership;

import io.howdah.model.PasswordCipher;
import io.howdah.node.Node;
import io.howdah.node.connection.PostgresAccess;
import io.howdah.node.exchange.Peers;
import io.howdah.node.exchange.Tls;
import javax.sql.DataSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.Assert;

/** Connects to the catalog and the workers. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(Tls.class)
class CatalogConfiguration {
    private static final int REPOSITORY_CONNECTIONS = 6;

    private static final int LISTENING_CONNECTIONS = 1;

    /** @param secret what every gRPC call carries */
    @ConfigurationProperties("howdah")
    record Access(
            PostgresAccess postgres,
            String secret,
            @DefaultValue("local") String defaultPlacement) {
        Access {
            Assert.hasText(secret, "howdah.secret is not set");
        }
    }

    @Bean
    Peers peers(Access access, Tls tls, SslBundles bundles) {
        return new Peers(access.secret(), tls, bundles);
    }

    @Bean
    PasswordCipher passwords(Access access) {
        return new PasswordCipher(access.secret());
    }

    /** The pools hold all that the limits let in, so nobody who has a lock ever waits for a connection. */
    @Bean
    Node catalog(Access access, Limits limits, Peers peers, SslBundles bundles) {
        Node.Limits pools = new Node.Limits(
                limits.sessions() + limits.transactions(),
                2 * limits.transactions() + 10 - REPOSITORY_CONNECTIONS - LISTENING_CONNECTIONS,
                HowdahSetting.defaults(access.defaultPlacement()));
        return new Node(access.postgres().securedBy(bundles), pools, peers, "db/node", "db/catalog");
    }

    /** The system role's connections, for repositories. */
    @Bean
    DataSource dataSource(Node catalog) {
        return catalog.jdbc(REPOSITORY_CONNECTIONS);
    }
}
