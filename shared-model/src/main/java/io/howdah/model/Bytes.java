package io.howdah.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that nobody changes. They are in an array if the {@link Heap} takes them, and otherwise in a mapped temporary
 * file, so code that reads rows is the same for any size.
 */
public final class Bytes {
    private static final ByteBuffer NO_FILE = ByteBuffer.allocate(0);
    public static final Bytes EMPTY = of(new byte[0]);

    /** A text is decoded, quoted and put into a statement, which is encoded for each server. */
    private static final int COPIES_OF_TEXT = 8;

    private final byte @Nullable [] array;
    private final ByteBuffer file;

    private Bytes(byte[] array) {
        this.array = array;
        this.file = NO_FILE;
    }

    Bytes(ByteBuffer file) {
        this.array = null;
        this.file = file;
    }

    public static Bytes of(byte[] array) {
        return new Bytes(array);
    }

    public static Bytes of(ByteString bytes) {
        ByteBuffer buffer = bytes.asReadOnlyByteBuffer();
        return buffer.isDirect() ? new Bytes(buffer.slice()) : copyOf(buffer);
    }

    public static Bytes copyOf(ByteBuffer bytes) {
        int length = bytes.remaining();
        if (Heap.takes(length)) {
            byte[] array = new byte[length];
            bytes.get(array);
            return of(array);
        }
        try (SpillFile file = new SpillFile()) {
            file.append(bytes);
            return file.read(0, length);
        }
    }

    public int length() {
        return array != null ? array.length : file.limit();
    }

    public byte at(int index) {
        return array != null ? array[index] : file.get(index);
    }

    /** The eight bytes from here as a word for {@link Octets}, with zeros for any past the end. */
    long word(int index) {
        return array != null && index <= array.length - Long.BYTES ? Octets.read(array, index) : byBytes(index);
    }

    private long byBytes(int index) {
        long word = 0;
        for (int i = Math.min(Long.BYTES, length() - index) - 1; i >= 0; i--) {
            word = (word << Byte.SIZE) | (at(index + i) & 0xff);
        }
        return word;
    }

    /** The value of these digits, which may have a minus sign. */
    public long integer(int from, int to) {
        boolean negative = at(from) == '-';
        long value = 0;
        for (int i = negative ? from + 1 : from; i < to; i++) {
            value = value * 10 - (at(i) - '0');
        }
        return negative ? value : -value;
    }

    public void copyTo(int from, byte[] target, int at, int length) {
        if (array != null) {
            System.arraycopy(array, from, target, at, length);
        } else {
            file.get(from, target, at, length);
        }
    }

    public Bytes slice(int from, int to) {
        if (array == null) {
            return new Bytes(file.slice(from, to - from));
        }
        if (to - from == array.length) {
            return this;
        }
        return Heap.takes(to - from)
                ? of(Arrays.copyOfRange(array, from, to))
                : copyOf(ByteBuffer.wrap(array, from, to - from));
    }

    /** Compares bytes without their signs, as {@code memcmp} does. */
    public int compareUnsigned(Bytes other) {
        if (array != null && other.array != null) {
            return Arrays.compareUnsigned(array, other.array);
        }
        int differs = buffer().mismatch(other.buffer());
        return differs < 0 || differs == Math.min(length(), other.length())
                ? Integer.compare(length(), other.length())
                : Byte.compareUnsigned(at(differs), other.at(differs));
    }

    /** Decodes UTF-8, if the heap has room for that. */
    public String text() {
        if (array != null && array.length <= RowWriter.BATCH_BYTES) {
            return new String(array, UTF_8);
        }
        Heap.Claim room = Heap.claim(this, (long) length() * COPIES_OF_TEXT, "a value", Heap.BRIEFLY);
        byte[] encoded = new byte[length()];
        copyTo(0, encoded, 0, encoded.length);
        String text = new String(encoded, UTF_8);
        room.passTo(text);
        return text;
    }

    public ByteString toByteString() {
        return array != null ? UnsafeByteOperations.unsafeWrap(array) : UnsafeByteOperations.unsafeWrap(file);
    }

    public ByteBuffer buffer() {
        return array != null ? ByteBuffer.wrap(array) : file.duplicate();
    }
}
