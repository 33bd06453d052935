package io.howdah.coordinator.frontend.wire;

import io.howdah.node.exchange.Tls;
import io.howdah.node.loop.Loops;
import io.howdah.pg.MessageWriter;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Listens for clients of PostgreSQL's protocol, and gives each a {@link WireConnection} on a thread of its own. */
@Component
@ConditionalOnProperty("howdah.wire.port")
final class WireServer implements SmartLifecycle {
    private final Settings settings;
    private final String address;
    private final WireServices services;
    private final Supplier<Optional<SslBundle>> bundle;
    private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private volatile boolean running;

    /**
     * @param loginTimeout how long a connection may take to log in
     * @param stallTimeout how long a client may keep a statement waiting, by sending or reading no rows
     */
    @ConfigurationProperties("howdah.wire")
    record Settings(
            @DefaultValue("0") int port,
            @DefaultValue("60s") Duration loginTimeout,
            @DefaultValue("5m") Duration stallTimeout) {}

    WireServer(
            Settings settings,
            @Value("${server.address}") String address,
            WireServices services,
            Tls tls,
            SslBundles bundles) {
        this.settings = settings;
        this.address = address;
        this.services = services;
        this.bundle = () -> tls.bundleIn(bundles);
    }

    @Override
    public void start() {
        running = true;
        channels.add(new ServerBootstrap()
                .group(Loops.group())
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channels.add(channel);
                        Inbox inbox = new Inbox(channel, bundle.get().orElse(null), settings);
                        Loops.start(new WireConnection(
                                inbox, new MessageWriter(channel, settings.stallTimeout()), services));
                    }
                })
                .bind(address, settings.port())
                .syncUninterruptibly()
                .channel());
    }

    @Override
    public void stop() {
        channels.close().awaitUninterruptibly();
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Before the web server, whose readiness stands for both. */
    @Override
    public int getPhase() {
        return 0;
    }
}
