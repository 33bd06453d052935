package io.howdah.model;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;

/** PostgreSQL's {@code hash_numeric}, for a number in plain digits. */
final class NumericHash {
    private static final int LONGEST = 200;
    private static final int DECIMALS_A_DIGIT = 4;
    private static final int[] POWERS = {1, 10, 100, 1000};

    private NumericHash() {}

    /** Empty for any other spelling, and for a number that rounding to {@code scale} places would change. */
    static OptionalInt of(String text, int scale) {
        if (text.length() > LONGEST) {
            return OptionalInt.empty();
        }
        int start = text.startsWith("-") ? 1 : 0;
        int point = text.indexOf('.') < 0 ? text.length() : text.indexOf('.');
        if (point == start) {
            return OptionalInt.empty();
        }
        // PostgreSQL stores digits in base 10,000, and hashes those from the first to the last that is not zero.
        short[] digits = new short[text.length() / DECIMALS_A_DIGIT + 2];
        int weight = 0;
        int count = 0;
        for (int at = start; at < text.length(); at++) {
            int decimal = text.charAt(at) - '0';
            if (at == point || decimal == 0) {
                continue;
            }
            int exponent = at < point ? point - at - 1 : point - at;
            if (decimal < 0 || decimal > 9 || -exponent > scale) {
                return OptionalInt.empty();
            }
            int place = Math.floorDiv(exponent, DECIMALS_A_DIGIT);
            weight = count == 0 ? place : weight;
            count = weight - place + 1;
            digits[count - 1] += (short) (decimal * POWERS[Math.floorMod(exponent, DECIMALS_A_DIGIT)]);
        }
        if (count == 0) {
            return OptionalInt.of(-1);
        }
        ByteBuffer bytes = ByteBuffer.allocate(Short.BYTES * count).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asShortBuffer().put(digits, 0, count);
        return OptionalInt.of(JenkinsHash.of(bytes.array()) ^ weight);
    }
}
