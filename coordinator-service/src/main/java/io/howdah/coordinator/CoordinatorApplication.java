package io.howdah.coordinator;

import io.howdah.node.Services;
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
        Services.run(CoordinatorApplication.class, "server", args);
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
