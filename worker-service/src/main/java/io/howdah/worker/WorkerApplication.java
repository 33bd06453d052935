package io.howdah.worker;

import io.howdah.model.PasswordCipher;
import io.howdah.node.Node;
import io.howdah.node.Peers;
import java.util.Map;
import java.util.TimeZone;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.annotation.Bean;

/** A worker: one PostgreSQL server's shards, served over gRPC. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(WorkerProperties.class)
public class WorkerApplication {
    public static void main(String[] args) {
        // The driver gives each connection the JVM's zone, and all servers must start from the same one.
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        SpringApplication.run(WorkerApplication.class, args);
    }

    @Bean
    Peers peers(WorkerProperties properties) {
        return new Peers(properties.secret());
    }

    @Bean
    PasswordCipher passwords(WorkerProperties properties) {
        return new PasswordCipher(properties.secret());
    }

    @Bean
    Node node(WorkerProperties properties, Peers peers) {
        // Each lease loads at most one scratch table at a time.
        Node.Limits limits = new Node.Limits(properties.connections(), properties.connections() + 10, Map.of());
        return new Node(properties.postgres(), limits, peers, "db/node");
    }

    /** Handlers only hand their work to a virtual thread, so they can run on the network's. */
    @Bean
    GrpcServerExecutorProvider grpcExecutor() {
        return () -> Runnable::run;
    }
}
