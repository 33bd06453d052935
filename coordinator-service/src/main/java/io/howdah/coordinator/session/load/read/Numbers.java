package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.session.load.read.LoadOptions.Decimal;
import io.howdah.model.SqlError;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells numbers as PostgreSQL does: with a decimal point, and nothing between thousands. */
final class Numbers {
    private static final Pattern WITH_POINT = pattern('.', ',');
    private static final Pattern WITH_COMMA = pattern(',', '.');
    private static final Pattern NOT_DIGIT = Pattern.compile("\\D");
    private static final Pattern ZERO_FRACTION = Pattern.compile("(?<=\\d)\\.0*$");

    private Numbers() {}

    private static Pattern pattern(char decimal, char thousands) {
        return Pattern.compile("(?<sign>[+\\u2212-]?)(?<whole>[1-9]\\d{0,2}(?<gap>[\\h'\\u2019" + thousands
                + "])\\d{3}(?:\\k<gap>\\d{3}){0,50}|\\d*+)(?:[" + decimal
                + "](?<fraction>\\d*+))?(?<exponent>[eE][+-]?\\d++)?");
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    /** Whether it has only digits, a leading minus and, if allowed, points. Such text needs no change. */
    static boolean isPlain(char[] chars, int from, int to, boolean points) {
        for (int at = from; at < to; at++) {
            char c = chars[at];
            if (!isDigit(c) && !(c == '.' && points) && !(c == '-' && at == from)) {
                return false;
            }
        }
        return true;
    }

    /** Whether it is a number with either decimal mark. */
    static boolean isNumber(String text) {
        return WITH_POINT.matcher(text).matches() || WITH_COMMA.matcher(text).matches();
    }

    /** Whether it is a number like 1.234 or 1,234, whose value depends on the decimal mark. */
    static boolean isAmbiguous(String text) {
        return (text.contains(".") || text.contains(","))
                && WITH_POINT.matcher(text).matches()
                && WITH_COMMA.matcher(text).matches();
    }

    /** Text that is no number with either mark, such as NaN, is left for PostgreSQL to judge. */
    static String read(String text, @Nullable Decimal decimal, boolean integer) {
        if (decimal == null && (integer || text.contains(",")) && isAmbiguous(text)) {
            throw ambiguous(text);
        }
        Matcher number = (decimal == Decimal.COMMA ? WITH_COMMA : WITH_POINT).matcher(text);
        if (!number.matches()) {
            if (!isNumber(text)) {
                return text;
            }
            String mark = decimal == Decimal.COMMA ? "comma" : "point";
            throw new SqlError("22P02", LineError.show(text) + " is not a number with a decimal " + mark)
                    .withHint(
                            decimal == Decimal.COMMA
                                    ? "If the file has decimal points, say decimal=point."
                                    : "If the file has decimal commas, say decimal=comma.");
        }
        String plain = number.group("sign").replace('\u2212', '-')
                + NOT_DIGIT.matcher(number.group("whole")).replaceAll("")
                + (number.group("fraction") == null ? "" : "." + number.group("fraction"))
                + (number.group("exponent") == null ? "" : number.group("exponent"));
        return integer ? ZERO_FRACTION.matcher(plain).replaceFirst("") : plain;
    }

    static SqlError ambiguous(String text) {
        return new SqlError("22P02", "the number " + LineError.show(text) + " is ambiguous")
                .withHint("Say which mark the file has before decimals, with decimal=point or decimal=comma.");
    }
}
