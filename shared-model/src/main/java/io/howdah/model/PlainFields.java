package io.howdah.model;

/**
 * Turns a batch's fields into CSV for as long as only their tabs have to change. It stops before a field that is NULL or empty,
 * that starts with a space, or that has an escape, a delimiter or a quote, and leaves that to the format's own rules.
 */
public final class PlainFields {
    private static final int MOST_BYTES = 2048;
    private static final long FIRST_BYTE = 0x80;

    private final int delimiter;
    private final int quote;
    private final byte[] buffer = new byte[MOST_BYTES];
    private final Bytes converted = Bytes.of(buffer);

    /** Both are ASCII characters. */
    public PlainFields(int delimiter, int quote) {
        this.delimiter = delimiter;
        this.quote = quote;
    }

    /**
     * Converts the fields from the one that starts here, up to the end of its row at most.
     *
     * @return how many bytes they take, before and after, with the delimiter or newline that follows each
     */
    public int convert(Bytes rows, int start) {
        int whole = 0;
        long startsField = FIRST_BYTE;
        for (int length = 0; length < MOST_BYTES; length += Long.BYTES) {
            long word = rows.word(start + length);
            long tabs = Octets.matching(word, '\t');
            long newlines = Octets.matching(word, '\n');
            long ends = tabs | newlines;
            Octets.write(buffer, length, word ^ ((tabs >>> 7) * ('\t' ^ delimiter)));
            long special = Octets.matching(word, '\\')
                    | Octets.matching(word, quote)
                    | Octets.matching(word, delimiter)
                    | ((startsField | (ends << Byte.SIZE)) & (ends | Octets.matching(word, ' ')));
            long stop = Long.lowestOneBit(special | newlines);
            if (stop != 0 && (stop & special) == 0) {
                return length + Octets.first(stop) + 1;
            }
            long passed = tabs & (stop - 1);
            whole = passed == 0 ? whole : length + Octets.first(Long.highestOneBit(passed)) + 1;
            if (stop != 0) {
                break;
            }
            startsField = ends >>> (Long.SIZE - Byte.SIZE);
        }
        return whole;
    }

    /** Starts with what was converted last. */
    public Bytes converted() {
        return converted;
    }
}
