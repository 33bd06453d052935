package io.howdah.model;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at eight bytes at once, with the first in the lowest bits. A mask has the top bit of each byte that it stands for. */
final class Octets {
    private static final VarHandle IN_ARRAY =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7f * ONES;

    private Octets() {}

    static long read(byte[] array, int index) {
        return (long) IN_ARRAY.get(array, index);
    }

    static void write(byte[] array, int index, long word) {
        IN_ARRAY.set(array, index, word);
    }

    /** The mask of the bytes that equal this ASCII character. */
    static long matching(long word, int character) {
        long difference = word ^ (character * ONES);
        return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
    }

    /** Where the mask's first byte is. */
    static int first(long mask) {
        return Long.numberOfTrailingZeros(mask) >>> 3;
    }
}
