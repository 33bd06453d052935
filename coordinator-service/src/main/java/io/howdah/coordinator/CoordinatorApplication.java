package io.howdah.coordinator;

import java.util.TimeZone;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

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

    /** Spring's own runs all tasks with a fixed delay on one thread, where a hung recovery would stop the others. */
    @Bean
    ThreadPoolTaskScheduler taskScheduler() {
        ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
        scheduler.setVirtualThreads(true);
        scheduler.setPoolSize(16);
        return scheduler;
    }
}
