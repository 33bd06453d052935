package io.howdah.e2e.foreign;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** The link to a segment: it passes connections on to a local port, counts what comes back, and can be cut. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicLong received = new AtomicLong();
    private volatile long limit = Long.MAX_VALUE;

    Relay(int port) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket near = listener.accept();
                    Socket far = new Socket(InetAddress.getLoopbackAddress(), port);
                    sockets.addAll(List.of(near, far));
                    Thread.startVirtualThread(() -> pass(near, far, new AtomicLong()));
                    Thread.startVirtualThread(() -> pass(far, near, received));
                }
            } catch (IOException closed) {
                // It takes no more connections.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** The bytes that the segment has sent since this was last asked. */
    long takeReceived() {
        return received.getAndSet(0);
    }

    void cutAfter(long bytes) {
        limit = received.get() + bytes;
    }

    private void pass(Socket from, Socket to, AtomicLong count) {
        try (InputStream in = from.getInputStream();
                OutputStream out = to.getOutputStream()) {
            byte[] buffer = new byte[16_384];
            for (int length = in.read(buffer);
                    length >= 0 && count.addAndGet(length) <= limit;
                    length = in.read(buffer)) {
                out.write(buffer, 0, length);
            }
        } catch (IOException closed) {
            // Closing both ends passes that on.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
