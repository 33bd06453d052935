package io.howdah.model;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** A temporary file without a name. Its space is free once it is closed, or forgotten, and its mappings are too. */
final class SpillFile implements AutoCloseable {
    /** The JDK passes an array through a direct buffer of the same size, which each thread then keeps. */
    static final int STRIDE = 64 * 1024;

    private static final long COLLECT_AFTER_BYTES = 1L << 30;
    /** What a mapping counts as at least, since a process can have only so many. */
    private static final int MAPPING_BYTES = 256 * 1024;

    private static final AtomicLong uncollected = new AtomicLong();
    private static final AtomicBoolean collectionDue = new AtomicBoolean();

    private final FileChannel channel;
    private long size;

    SpillFile() {
        try {
            channel = FileChannel.open(Files.createTempFile("howdah-", ".rows"), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    long size() {
        return size;
    }

    void append(ByteBuffer bytes) {
        count(bytes.remaining());
        try {
            for (int at = bytes.position(); at < bytes.limit(); ) {
                int written = channel.write(bytes.slice(at, Math.min(STRIDE, bytes.limit() - at)));
                at += written;
                size += written;
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The bytes stay readable after the file is closed. */
    Bytes read(long position, int length) {
        try {
            if (!Heap.takes(length)) {
                count(MAPPING_BYTES);
                return new Bytes(channel.map(FileChannel.MapMode.READ_ONLY, position, length));
            }
            byte[] array = new byte[length];
            for (int at = 0; at < length; ) {
                int read = channel.read(ByteBuffer.wrap(array, at, Math.min(STRIDE, length - at)), position + at);
                if (read < 0) {
                    throw new EOFException();
                }
                at += read;
            }
            return Bytes.of(array);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Only a collection ends a mapping, and rows in files make too little garbage to cause one. */
    private static void count(int bytes) {
        if (uncollected.addAndGet(bytes) > COLLECT_AFTER_BYTES && Heap.collectUnlessWithin(Duration.ofSeconds(1))) {
            uncollected.set(0);
        }
        if (collectionDue.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES).execute(() -> {
                collectionDue.set(false);
                Heap.collectUnlessWithin(Duration.ZERO);
            });
        }
    }

    private static SqlError failure(IOException cause) {
        return new SqlError("58030", "a temporary file for rows could not be used")
                .withDetail(cause.toString())
                .withHint("Check the free space in the service's java.io.tmpdir.");
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }
}
