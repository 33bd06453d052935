package io.howdah.coordinator.execution.merge;

import io.howdah.model.Bytes;
import io.howdah.sql.tree.ValueType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.Function;

/**
 * Orders values by their text as PostgreSQL orders the values. Only types that a property test holds equal to
 * PostgreSQL are here.
 */
public final class TextOrder {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long POSTGRES_EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

    /** A value, ready to be compared with others of its type. */
    public sealed interface Key extends Comparable<Key> {}

    private record Whole(long value) implements Key {
        @Override
        public int compareTo(Key other) {
            return Long.compare(value, ((Whole) other).value);
        }
    }

    /** @param rank puts -Infinity before the finite numbers, and Infinity and then NaN after them */
    private record Decimal(int rank, BigDecimal value) implements Key {
        @Override
        public int compareTo(Key key) {
            Decimal other = (Decimal) key;
            return rank != other.rank ? Integer.compare(rank, other.rank) : value.compareTo(other.value);
        }
    }

    private record Bytewise(Bytes value) implements Key {
        @Override
        public int compareTo(Key other) {
            return value.compareUnsigned(((Bytewise) other).value);
        }
    }

    private TextOrder() {}

    /** What turns a value's UTF-8 text into its key; empty if only PostgreSQL can order the type. */
    public static Optional<Function<Bytes, Key>> of(ValueType type) {
        return switch (type.sql()) {
            case "smallint", "integer", "bigint" -> Optional.of(text -> new Whole(text.integer(0, text.length())));
            case "numeric" -> parsing(TextOrder::decimal);
            case "real", "double precision" -> parsing(TextOrder::floating);
            case "date" -> parsing(text -> moment(text, false));
            case "timestamp without time zone", "timestamp with time zone" -> parsing(text -> moment(text, true));
            case "boolean", "uuid" -> Optional.of(Bytewise::new);
            case "bpchar" -> type.bytewise() ? Optional.of(TextOrder::unpadded) : Optional.empty();
            default -> type.bytewise() ? Optional.of(Bytewise::new) : Optional.empty();
        };
    }

    private static Optional<Function<Bytes, Key>> parsing(Function<String, Key> parse) {
        return Optional.of(bytes -> parse.apply(bytes.text()));
    }

    private static Key unpadded(Bytes text) {
        int length = text.length();
        while (length > 0 && text.at(length - 1) == ' ') {
            length--;
        }
        return new Bytewise(text.slice(0, length));
    }

    private static Key decimal(String text) {
        return switch (text) {
            case "-Infinity" -> new Decimal(-1, BigDecimal.ZERO);
            case "Infinity" -> new Decimal(1, BigDecimal.ZERO);
            case "NaN" -> new Decimal(2, BigDecimal.ZERO);
            default -> new Decimal(0, new BigDecimal(text));
        };
    }

    private static Key floating(String text) {
        // Adding zero makes -0 equal to 0. The bits of a negative number count the wrong way.
        long bits = Double.doubleToLongBits(Double.parseDouble(text) + 0.0);
        return new Whole(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    }

    /** ISO style: {@code 2026-03-01[ 12:30:00[.25][+05[:30[:15]]]][ BC]}. */
    private static Key moment(String text, boolean hasTime) {
        return new Whole(sinceEpoch(text, hasTime));
    }

    /** The days or microseconds since the year 2000 began, as PostgreSQL stores them. */
    public static long sinceEpoch(String text, boolean hasTime) {
        if (text.endsWith("infinity")) {
            return text.startsWith("-") ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        boolean beforeChrist = text.endsWith(" BC");
        int dash = text.indexOf('-');
        int year = Integer.parseInt(text, 0, dash, 10);
        long day = LocalDate.of(beforeChrist ? 1 - year : year, two(text, dash + 1), two(text, dash + 4))
                        .toEpochDay()
                - POSTGRES_EPOCH_DAY;
        if (!hasTime) {
            return day;
        }
        int end = text.length() - (beforeChrist ? 3 : 0);
        long micros = (day * 86_400 + seconds(text, dash + 7, dash + 15)) * MICROS_PER_SECOND;
        int at = dash + 15;
        if (at < end && text.charAt(at) == '.') {
            for (long unit = MICROS_PER_SECOND / 10; ++at < end && Character.isDigit(text.charAt(at)); unit /= 10) {
                micros += unit * (text.charAt(at) - '0');
            }
        }
        long offset = at < end ? seconds(text, at + 1, end) * MICROS_PER_SECOND : 0;
        return at < end && text.charAt(at) == '-' ? micros + offset : micros - offset;
    }

    /** Hours, and perhaps minutes and seconds, with colons between them. */
    private static long seconds(String text, int from, int to) {
        long seconds = 0;
        for (int at = from, unit = 3600; at < to; at += 3, unit /= 60) {
            seconds += (long) unit * two(text, at);
        }
        return seconds;
    }

    private static int two(String text, int at) {
        return Integer.parseInt(text, at, at + 2, 10);
    }
}
