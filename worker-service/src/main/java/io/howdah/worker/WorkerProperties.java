package io.howdah.worker;

import io.howdah.node.connection.PostgresAccess;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.Assert;

/**
 * @param secret what every gRPC call must carry
 * @param connections the most transactions that run here at once, from all coordinators
 * @param pgDump the program that gives a joining worker this one's schema
 */
@ConfigurationProperties("howdah")
record WorkerProperties(PostgresAccess postgres, String secret, int connections, String pgDump) {
    WorkerProperties {
        Assert.hasText(secret, "howdah.secret is not set");
    }
}
