package io.howdah.coordinator.frontend.wire;

import com.google.common.util.concurrent.Uninterruptibles;
import io.howdah.model.SqlError;
import io.howdah.node.loop.Loops;
import io.howdah.pg.FrontendDecoder;
import io.howdah.pg.FrontendMessage;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** A client's messages, for a thread that may wait for them. It stops reading from a client that is far ahead. */
@SuppressWarnings("FutureReturnValueIgnored") // A write or a close that fails leaves the channel closed.
final class Inbox extends ChannelInboundHandlerAdapter {
    private static final int MOST_WAITING_BYTES = 1 << 20;
    private static final FrontendMessage END = new FrontendMessage.Terminate();

    private final Channel channel;
    private final @Nullable SslBundle bundle;
    private final FrontendDecoder decoder = new FrontendDecoder();
    private final Future<?> deadline;
    private final Duration stallTimeout;
    private final BlockingQueue<Arrival> waiting = new LinkedBlockingQueue<>();
    private final List<Arrival> arriving = new ArrayList<>();
    private final AtomicLong waitingBytes = new AtomicLong();
    private volatile Runnable onLoss = () -> {};
    private @Nullable FrontendMessage ahead;
    private int bytesRead;
    private boolean saidGoodbye;

    /** @param bytes those that came since the message before */
    private record Arrival(FrontendMessage message, int bytes) {}

    /** @param bundle null if there is no TLS */
    Inbox(Channel channel, @Nullable SslBundle bundle, WireServer.Settings settings) {
        this.stallTimeout = settings.stallTimeout();
        this.channel = channel;
        this.bundle = bundle;
        this.deadline = channel.eventLoop()
                .schedule(() -> channel.close(), settings.loginTimeout().toMillis(), TimeUnit.MILLISECONDS);
        channel.pipeline()
                .addLast(
                        new ChannelInboundHandlerAdapter() {
                            @Override
                            public void channelRead(ChannelHandlerContext context, Object bytes) {
                                bytesRead += ((ByteBuf) bytes).readableBytes();
                                context.fireChannelRead(bytes);
                            }
                        },
                        decoder,
                        this);
    }

    /** Whether the client should have asked for TLS, and has not. */
    boolean lacksTls() {
        return bundle != null && channel.pipeline().get(SslHandler.class) == null;
    }

    /** @param onLoss runs if the connection breaks */
    void loggedIn(int mostBytes, Runnable onLoss) {
        this.onLoss = onLoss;
        deadline.cancel(false);
        decoder.allow(mostBytes);
    }

    /** After a Terminate or Garbage, each call gives that again. A broken connection gives a Terminate. */
    FrontendMessage next() {
        FrontendMessage next = peek();
        ahead = next instanceof FrontendMessage.Terminate || next instanceof FrontendMessage.Garbage ? next : null;
        return next;
    }

    /** Like {@link #next}, for a statement that holds locks meanwhile. A client that stalls loses its connection. */
    FrontendMessage nextSoon() {
        Future<?> stall =
                channel.eventLoop().schedule(() -> channel.close(), stallTimeout.toMillis(), TimeUnit.MILLISECONDS);
        try {
            return next();
        } finally {
            stall.cancel(false);
        }
    }

    /** Ends the connection with this error, since the two sides no longer agree on where they are. */
    SqlError giveUp(SqlError error) {
        ahead = new FrontendMessage.Garbage(error.fields());
        return error;
    }

    /** Ends the connection with this error, after the messages that have come. Any thread may call this. */
    void end(SqlError error) {
        waiting.add(new Arrival(new FrontendMessage.Garbage(error.fields()), 0));
    }

    /** Waits for the next message, and ends the connection with this error if none comes in time. */
    void await(Duration limit, SqlError error) {
        Future<?> timeout = channel.eventLoop().schedule(() -> end(error), limit.toMillis(), TimeUnit.MILLISECONDS);
        peek();
        timeout.cancel(false);
    }

    String address() {
        return describe().getOrDefault("client_addr", "");
    }

    /** The connection's columns of {@code pg_stat_activity} and {@code pg_stat_ssl}. */
    Map<String, String> describe() {
        Map<String, String> columns = new HashMap<>();
        if (channel.remoteAddress() instanceof InetSocketAddress client) {
            columns.put("client_addr", client.getAddress().getHostAddress().replaceFirst("%.*", ""));
            columns.put("client_port", Integer.toString(client.getPort()));
        }
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        columns.put("ssl", Boolean.toString(tls != null));
        if (tls != null) {
            columns.put("version", tls.engine().getSession().getProtocol());
            columns.put("cipher", tls.engine().getSession().getCipherSuite());
        }
        return columns;
    }

    /** Waits for the next message, and leaves it there. */
    FrontendMessage peek() {
        if (ahead == null) {
            Arrival arrival = Uninterruptibles.takeUninterruptibly(waiting);
            ahead = arrival.message;
            Loops.stepAside(arrival.bytes);
            long left = waitingBytes.addAndGet(-arrival.bytes);
            if (left <= MOST_WAITING_BYTES && left + arrival.bytes > MOST_WAITING_BYTES) {
                channel.eventLoop().execute(this::pace);
            }
        }
        return ahead;
    }

    private void pace() {
        channel.config().setAutoRead(waitingBytes.get() <= MOST_WAITING_BYTES);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof FrontendMessage.SslRequest || message instanceof FrontendMessage.GssRequest) {
            boolean agrees = message instanceof FrontendMessage.SslRequest && lacksTls();
            if (agrees && bundle != null) {
                SSLEngine engine = bundle.createSslContext().createSSLEngine();
                engine.setUseClientMode(false);
                channel.pipeline().addFirst(new SslHandler(engine, true));
            }
            channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {(byte) (agrees ? 'S' : 'N')}));
            // A client that never reads these must not pile them up.
            if (!channel.isWritable()) {
                channel.close();
            }
            return;
        }
        saidGoodbye |= message instanceof FrontendMessage.Terminate;
        waitingBytes.addAndGet(bytesRead);
        arriving.add(new Arrival((FrontendMessage) message, bytesRead));
        bytesRead = 0;
        pace();
    }

    /** The connection's thread runs here and now, and finds all that came together. */
    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (!arriving.isEmpty()) {
            Loops.carryAfter(() -> {
                waiting.addAll(arriving);
                arriving.clear();
            });
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        deadline.cancel(false);
        channelReadComplete(context);
        if (!saidGoodbye) {
            onLoss.run();
        }
        waiting.add(new Arrival(END, 0));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        channel.close();
    }
}
