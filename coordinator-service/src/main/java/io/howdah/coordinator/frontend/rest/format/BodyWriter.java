package io.howdah.coordinator.frontend.rest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.howdah.model.Bytes;
import java.util.Arrays;

/** Gathers small writes into large ones. It starts small, because most results are. */
public final class BodyWriter {
    private static final int MAX_BYTES = 64 * 1024;

    private final Drain drain;
    private byte[] buffer = new byte[1024];
    private int size;

    /** Where the bytes go. */
    public interface Drain {
        void write(byte[] bytes, int offset, int length);
    }

    public BodyWriter(Drain drain) {
        this.drain = drain;
    }

    /** The bytes that have not been drained. */
    public int size() {
        return size;
    }

    public void drain() {
        drain.write(buffer, 0, size);
        size = 0;
    }

    public BodyWriter write(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        write(Bytes.of(bytes), 0, bytes.length);
        return this;
    }

    void write(int b) {
        if (size == buffer.length) {
            makeRoom();
        }
        buffer[size++] = (byte) b;
    }

    void write(Bytes bytes, int from, int to) {
        int at = from;
        while (to - at > buffer.length - size) {
            int fits = buffer.length - size;
            bytes.copyTo(at, buffer, size, fits);
            size += fits;
            at += fits;
            makeRoom();
        }
        bytes.copyTo(at, buffer, size, to - at);
        size += to - at;
    }

    private void makeRoom() {
        if (buffer.length < MAX_BYTES) {
            buffer = Arrays.copyOf(buffer, 4 * buffer.length);
        } else {
            drain();
        }
    }
}
