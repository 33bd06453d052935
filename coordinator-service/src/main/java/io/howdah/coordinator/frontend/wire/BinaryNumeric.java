package io.howdah.coordinator.frontend.wire;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The binary form of {@code numeric}: a count, a weight, a sign and a scale, and then digits to the base 10,000. */
final class BinaryNumeric {
    private static final int HEAD_BYTES = 8;
    private static final int NEGATIVE = 0x4000;
    private static final int WIDTH = 4;
    private static final BigInteger BASE = BigInteger.valueOf(10_000);

    /** Longer ones are PostgreSQL's to convert. */
    private static final int MOST_DIGITS = 100;

    private BinaryNumeric() {}

    /** Null unless the text, which is as PostgreSQL writes it, is a short and finite number. */
    static byte @Nullable [] encode(String text) {
        if (text.length() > WIDTH * MOST_DIGITS || !Character.isDigit(text.charAt(text.length() - 1))) {
            return null;
        }
        boolean negative = text.startsWith("-");
        int point = text.contains(".") ? text.indexOf('.') : text.length();
        String whole = text.substring(negative ? 1 : 0, point);
        String fraction = text.substring(Math.min(point + 1, text.length()));
        String before = "0".repeat(Math.floorMod(-whole.length(), WIDTH)) + whole;
        String all = before + fraction + "0".repeat(Math.floorMod(-fraction.length(), WIDTH));
        int from = 0;
        int to = all.length();
        while (from < to && all.startsWith("0000", from)) {
            from += WIDTH;
        }
        while (from < to && all.startsWith("0000", to - WIDTH)) {
            to -= WIDTH;
        }
        ByteBuffer binary = ByteBuffer.allocate(HEAD_BYTES + (to - from) / 2)
                .putShort((short) ((to - from) / WIDTH))
                .putShort((short) (from == to ? 0 : (before.length() - from) / WIDTH - 1))
                .putShort((short) (negative ? NEGATIVE : 0))
                .putShort((short) fraction.length());
        for (int at = from; at < to; at += WIDTH) {
            binary.putShort((short) Integer.parseInt(all, at, at + WIDTH, 10));
        }
        return binary.array();
    }

    /** Null unless it is a short and finite number, whose scale hides no digit. */
    static @Nullable String decode(ByteBuffer value) {
        int count = value.remaining() < HEAD_BYTES ? -1 : value.getShort(0);
        if (count < 0 || count > MOST_DIGITS || value.remaining() != HEAD_BYTES + 2 * count) {
            return null;
        }
        int weight = value.getShort(2);
        int sign = value.getShort(4);
        int scale = value.getShort(6);
        BigInteger digits = BigInteger.ZERO;
        for (int i = 0; i < count; i++) {
            int digit = value.getShort(HEAD_BYTES + 2 * i);
            if (digit < 0 || digit >= BASE.intValue()) {
                return null;
            }
            digits = digits.multiply(BASE).add(BigInteger.valueOf(digit));
        }
        if ((sign != 0 && sign != NEGATIVE) || Math.abs(weight) > MOST_DIGITS || scale < 0 || scale > MOST_DIGITS) {
            return null;
        }
        BigDecimal number = new BigDecimal(sign == 0 ? digits : digits.negate(), WIDTH * (count - 1 - weight));
        return number.stripTrailingZeros().scale() > scale
                ? null
                : number.setScale(scale).toPlainString();
    }
}
