package io.howdah.model;

/** Bob Jenkins's lookup3 hash, as a little-endian PostgreSQL computes it. Stored rows are placed by it. */
final class JenkinsHash {
    private int a;
    private int b;
    private int c;

    private JenkinsHash(int length) {
        a = b = c = 0x9e3779b9 + length + 3923095;
    }

    static int of(long value) {
        // Folding the halves this way gives equal smallint, integer and bigint values one hash.
        int high = (int) (value >> 32);
        JenkinsHash hash = new JenkinsHash(Integer.BYTES);
        hash.a += (int) value ^ (value >= 0 ? high : ~high);
        return hash.finish();
    }

    static int of(byte[] bytes) {
        JenkinsHash hash = new JenkinsHash(bytes.length);
        int at = 0;
        for (; bytes.length - at >= 12; at += 12) {
            hash.a += word(bytes, at);
            hash.b += word(bytes, at + 4);
            hash.c += word(bytes, at + 8);
            hash.mix(4, 6, 8);
            hash.mix(16, 19, 4);
        }
        hash.a += word(bytes, at);
        hash.b += word(bytes, at + 4);
        hash.c += word(bytes, at + 8) << 8;
        return hash.finish();
    }

    /** Four bytes, or as many as are left. */
    private static int word(byte[] bytes, int from) {
        int word = 0;
        for (int at = Math.min(from + 4, bytes.length) - 1; at >= from; at--) {
            word = (word << 8) | (bytes[at] & 0xff);
        }
        return word;
    }

    private void mix(int first, int second, int third) {
        a = (a - c) ^ Integer.rotateLeft(c, first);
        c += b;
        b = (b - a) ^ Integer.rotateLeft(a, second);
        a += c;
        c = (c - b) ^ Integer.rotateLeft(b, third);
        b += a;
    }

    private int finish() {
        c = fold(c, b, 14);
        a = fold(a, c, 11);
        b = fold(b, a, 25);
        c = fold(c, b, 16);
        a = fold(a, c, 4);
        b = fold(b, a, 14);
        return fold(c, b, 24);
    }

    private static int fold(int into, int from, int rotation) {
        return (into ^ from) - Integer.rotateLeft(from, rotation);
    }
}
