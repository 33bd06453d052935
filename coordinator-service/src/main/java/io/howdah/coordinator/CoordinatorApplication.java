package io.howdah.coordinator;

import java.util.TimeZone;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.scheduling.annotation.EnableScheduling;

/** A coordinator: it plans SQL, runs it on the workers and the catalog, and keeps nothing but its open sessions. */
@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
@EnableScheduling
public final class CoordinatorApplication {
    private CoordinatorApplication() {}

    public static void main(String[] args) {
        // The driver gives each connection the JVM's zone, and all servers must start from the same one.
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        SpringApplication.run(CoordinatorApplication.class, args);
    }
}
