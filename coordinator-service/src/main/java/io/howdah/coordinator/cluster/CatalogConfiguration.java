package io.howdah.coordinator.cluster;

import io.howdah.model.PasswordCipher;
import io.howdah.node.Node;
import io.howdah.node.Peers;
import io.howdah.node.PostgresAccess;
import javax.sql.DataSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.Assert;

/** Connects to the catalog and the workers. */
@Configuration(proxyBeanMethods = false)
class CatalogConfiguration {
    /** @param secret what every gRPC call carries */
    @ConfigurationProperties("howdah")
    record Access(PostgresAccess postgres, String secret) {
        Access {
            Assert.hasText(secret, "howdah.secret is not set");
        }
    }

    @Bean
    Peers peers(Access access) {
        return new Peers(access.secret());
    }

    @Bean
    PasswordCipher passwords(Access access) {
        return new PasswordCipher(access.secret());
    }

    /** The pools hold all that the limits let in, so nobody who has a lock ever waits for a connection. */
    @Bean
    Node catalog(Access access, Limits limits, Peers peers) {
        Node.Limits pools = new Node.Limits(
                limits.sessions() + limits.transactions(), 2 * limits.transactions() + 10, HowdahSetting.defaults());
        return new Node(access.postgres(), pools, peers, "db/node", "db/catalog");
    }

    /** The system role's connections, for repositories. */
    @Bean(destroyMethod = "")
    DataSource dataSource(Node catalog) {
        return catalog.system().dataSource();
    }
}
