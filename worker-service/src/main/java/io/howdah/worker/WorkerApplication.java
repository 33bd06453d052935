package io.howdah.worker;

import io.grpc.netty.NettyServerBuilder;
import io.howdah.model.PasswordCipher;
import io.howdah.node.Node;
import io.howdah.node.Services;
import io.howdah.node.connection.PostgresAccess;
import io.howdah.node.exchange.Peers;
import io.howdah.node.exchange.Tls;
import io.howdah.node.loop.Loops;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.util.Map;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.ServerBuilderCustomizer;

/** A worker: one PostgreSQL server's shards, served over gRPC. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties({WorkerProperties.class, Joiner.Settings.class, Tls.class})
public class WorkerApplication {
    public static void main(String[] args) {
        Services.run(WorkerApplication.class, "spring.grpc.server", args);
    }

    @Bean
    PostgresAccess postgres(WorkerProperties properties, SslBundles bundles) {
        return properties.postgres().securedBy(bundles);
    }

    @Bean
    Peers peers(WorkerProperties properties, Tls tls, SslBundles bundles) {
        return new Peers(properties.secret(), tls, bundles);
    }

    @Bean
    PasswordCipher passwords(WorkerProperties properties) {
        return new PasswordCipher(properties.secret());
    }

    @Bean
    Node node(WorkerProperties properties, PostgresAccess postgres, Peers peers) {
        // Each lease loads at most one scratch table at a time.
        Node.Limits limits = new Node.Limits(properties.connections(), properties.connections() + 10, Map.of());
        return new Node(postgres, limits, peers, "db/node");
    }

    @Bean
    MeterBinder inDoubt(Node node) {
        return registry -> Gauge.builder("howdah.prepared.orphans", node.prepared()::inDoubt)
                .register(registry);
    }

    @Bean
    ServerBuilderCustomizer<NettyServerBuilder> onLoops() {
        return server -> server.bossEventLoopGroup(Loops.group())
                .workerEventLoopGroup(Loops.group())
                .channelType(NioServerSocketChannel.class)
                .flowControlWindow(Peers.WINDOW_BYTES);
    }

    /** Handlers only hand their work to a virtual thread, so they can run on the network's. */
    @Bean
    GrpcServerExecutorProvider grpcExecutor() {
        return () -> Runnable::run;
    }
}
