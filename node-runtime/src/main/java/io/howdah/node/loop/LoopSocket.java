package io.howdah.node.loop;

import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A socket's streams, for one reader and one writer. They do the reading and writing, and a loop wakes them. */
public final class LoopSocket {
    private final SocketChannel channel;
    private final long timeoutNanos;
    private final IoEventLoop loop = Loops.nearest();
    private final IoRegistration registration;
    private final Waiter reader = new Waiter();
    private final Waiter writer = new Waiter();

    /** It stays watched after a wait, which saves two system calls each time, until it is ready with nobody waiting. */
    private final class Waiter {
        volatile @Nullable Thread thread;
        volatile boolean watched;

        void await() throws IOException {
            long start = timeoutNanos == 0 ? 0 : System.nanoTime();
            thread = Thread.currentThread();
            if (!watched) {
                loop.execute(() -> watch(true));
            }
            while (thread != null && channel.isOpen()) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("the service is stopping");
                } else if (timeoutNanos == 0) {
                    LockSupport.park(this);
                } else if (System.nanoTime() - start < timeoutNanos) {
                    LockSupport.parkNanos(this, timeoutNanos - (System.nanoTime() - start));
                } else {
                    throw new SocketTimeoutException("the server sent nothing in time");
                }
            }
        }

        void ready() {
            if (thread == null) {
                watched = false;
                // A thread may have come meanwhile, and found it watched.
                watch(thread != null);
            }
            Thread waiting = thread;
            if (waiting != null) {
                thread = null;
                Loops.carryAfter(() -> LockSupport.unpark(waiting));
            }
        }

        void watch(boolean wanted) {
            watched = wanted;
            if (registration.isValid() && channel.isOpen()) {
                registration.submit(NioIoOps.valueOf(
                        (reader.watched ? SelectionKey.OP_READ : 0) | (writer.watched ? SelectionKey.OP_WRITE : 0)));
            }
        }
    }

    /** Takes over a connected channel, and its time-out. */
    public LoopSocket(SocketChannel channel) throws IOException {
        this.channel = channel;
        this.timeoutNanos = TimeUnit.MILLISECONDS.toNanos(channel.socket().getSoTimeout());
        channel.configureBlocking(false);
        CompletableFuture<IoRegistration> registered = new CompletableFuture<>();
        loop.register(new NioSelectableChannelIoHandle<>(channel) {
                    @Override
                    protected void handle(SocketChannel ready, SelectionKey key) {
                        int operations = key.isValid() ? key.readyOps() : 0;
                        if ((operations & SelectionKey.OP_WRITE) != 0) {
                            writer.ready();
                        }
                        if ((operations & SelectionKey.OP_READ) != 0) {
                            reader.ready();
                        }
                    }
                })
                .addListener(done -> {
                    if (done.getNow() instanceof IoRegistration made) {
                        registered.complete(made);
                    } else {
                        registered.completeExceptionally(done.cause());
                    }
                });
        registration = registered.join();
    }

    public InputStream input() {
        return new InputStream() {
            // After a read that took all there was, another would find nothing.
            private boolean mayHaveMore;

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int count = mayHaveMore ? channel.read(ByteBuffer.wrap(target, offset, length)) : 0;
                while (count == 0) {
                    reader.await();
                    count = channel.read(ByteBuffer.wrap(target, offset, length));
                }
                mayHaveMore = count == length;
                Loops.stepAside(count);
                return count;
            }

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }
        };
    }

    public OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(byte[] source, int offset, int length) throws IOException {
                Loops.stepAside(length);
                ByteBuffer rest = ByteBuffer.wrap(source, offset, length);
                for (channel.write(rest); rest.hasRemaining(); channel.write(rest)) {
                    writer.await();
                }
            }

            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }
        };
    }

    /** Call this after closing the channel, which the system lets go of only when its loop has. */
    public void closed() {
        loop.execute(registration::cancel);
        LockSupport.unpark(reader.thread);
        LockSupport.unpark(writer.thread);
    }
}
