package io.howdah.node;

import io.howdah.node.exchange.Tls;
import java.security.Security;
import java.util.TimeZone;
import org.springframework.boot.SpringApplication;

/** Starts a coordinator or a worker. */
public final class Services {
    private Services() {}

    /** @param server the prefix of the settings of its server */
    public static void run(Class<?> service, String server, String[] args) {
        // The driver gives each connection the JVM's zone, and all servers must start from the same one.
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        // A restarted worker, or a server after a failover, has the same name and another address.
        Security.setProperty("networkaddress.cache.ttl", "2");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        SpringApplication application = new SpringApplication(service);
        application.addInitializers(Tls.forServer(server));
        application.run(args);
    }
}
