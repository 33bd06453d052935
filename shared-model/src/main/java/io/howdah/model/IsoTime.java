package io.howdah.model;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date, perhaps with a time and an offset, in a spelling that PostgreSQL reads alike under all settings. That rules out
 * {@code Z}, which a session's time zone can take for its own abbreviation.
 *
 * @param days since 2000, as PostgreSQL counts them
 * @param micros since midnight
 * @param offset in seconds east of Greenwich; null if there is none
 * @param places how many decimal places the seconds were written with
 */
record IsoTime(long days, long micros, @Nullable Integer offset, int places) {
    private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
    private static final long MICROS_A_SECOND = 1_000_000;
    private static final long SECONDS_A_DAY = 86_400;
    private static final Pattern SPELLING = Pattern.compile("""
            (?<year>(?!0000)\\d{4}) - (?<month>\\d\\d) - (?<day>\\d\\d) (?!-)
            (?: [\\ T] (?<hour>[01]\\d|2[0-3]) : (?<minute>[0-5]\\d) (?: : (?<second>[0-5]\\d) (?: \\. (?<fraction>\\d{1,6}) )? )? )?
            (?: \\ ? (?<sign>[-+]) (?<hours>0\\d|1[0-5]) (?: : (?<minutes>[0-5]\\d) (?: : (?<seconds>[0-5]\\d) )? )? )?
            """, Pattern.COMMENTS);

    /** Null for any other spelling. */
    static @Nullable IsoTime parse(String text) {
        Matcher parts = SPELLING.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        LocalDate date;
        try {
            date = LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
        } catch (DateTimeException e) {
            return null;
        }
        String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
        long micros = MICROS_A_SECOND * seconds(parts, "hour", "minute", "second")
                + Integer.parseInt(fraction + "0".repeat(6 - fraction.length()));
        String sign = parts.group("sign");
        Integer offset =
                sign == null ? null : (sign.equals("-") ? -1 : 1) * seconds(parts, "hours", "minutes", "seconds");
        return new IsoTime(date.toEpochDay() - EPOCH_DAY, micros, offset, fraction.length());
    }

    /** Microseconds since 2000 began, for a clock that is so many seconds east. */
    long timestamp(int east) {
        return (days * SECONDS_A_DAY - east) * MICROS_A_SECOND + micros;
    }

    private static int seconds(Matcher parts, String hours, String minutes, String seconds) {
        return 3600 * number(parts, hours) + 60 * number(parts, minutes) + number(parts, seconds);
    }

    private static int number(Matcher parts, String name) {
        String digits = parts.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
