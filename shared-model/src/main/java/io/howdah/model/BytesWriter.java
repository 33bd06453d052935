package io.howdah.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds {@link Bytes}. Its buffer grows for as long as the {@link Heap} lets it, and then empties into a file. */
public final class BytesWriter {
    private static final int FIRST_BYTES = 256;

    private byte[] buffer = new byte[FIRST_BYTES];
    private int buffered;
    private @Nullable SpillFile file;
    private int spilled;

    public int size() {
        return spilled + buffered;
    }

    public void write(int b) {
        if (buffered == buffer.length) {
            makeRoom(1);
        }
        buffer[buffered++] = (byte) b;
    }

    public void write(byte[] source, int from, int to) {
        for (int at = from; at < to; ) {
            int length = room(to - at);
            System.arraycopy(source, at, buffer, buffered, length);
            buffered += length;
            at += length;
        }
    }

    public void write(Bytes source, int from, int to) {
        for (int at = from; at < to; ) {
            int length = room(to - at);
            source.copyTo(at, buffer, buffered, length);
            buffered += length;
            at += length;
        }
    }

    /** Returns what was written, and starts again. */
    public Bytes take() {
        try (SpillFile full = file) {
            if (full == null) {
                return Heap.takes(buffered)
                        ? Bytes.of(Arrays.copyOf(buffer, buffered))
                        : Bytes.copyOf(ByteBuffer.wrap(buffer, 0, buffered));
            }
            spill(full);
            return full.read(0, spilled);
        } finally {
            file = null;
            spilled = 0;
            buffered = 0;
            if (buffer.length > 2 * RowWriter.BATCH_BYTES) {
                buffer = new byte[FIRST_BYTES];
            }
        }
    }

    /** How many of so many bytes fit now, and at least one does. */
    private int room(int wanted) {
        if (wanted > buffer.length - buffered) {
            makeRoom(wanted);
        }
        return Math.min(wanted, buffer.length - buffered);
    }

    private void makeRoom(int wanted) {
        if ((long) size() + wanted + buffer.length > Integer.MAX_VALUE) {
            throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "a row is larger than 2 GB as text");
        }
        int larger = Math.max(buffered + wanted, buffer.length + buffer.length / 2);
        if (file == null && Heap.takes(larger)) {
            buffer = Arrays.copyOf(buffer, larger);
            return;
        }
        if (file == null) {
            file = new SpillFile();
        }
        spill(file);
        if (buffer.length != SpillFile.STRIDE) {
            buffer = new byte[SpillFile.STRIDE];
        }
    }

    private void spill(SpillFile to) {
        to.append(ByteBuffer.wrap(buffer, 0, buffered));
        spilled += buffered;
        buffered = 0;
    }
}
