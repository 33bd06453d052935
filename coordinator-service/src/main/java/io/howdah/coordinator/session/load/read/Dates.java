package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.session.load.read.LoadOptions.DateOrder;
import io.howdah.model.SqlError;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells dates so that PostgreSQL has nothing to guess. Alone, it would read 03/04/2026 by its DateStyle. */
final class Dates {
    private static final String INVALID = "22007";

    /** A date that does not start with a full year, anywhere in a timestamp. */
    private static final Pattern SHORT_START = Pattern.compile(
            "(?<![\\w/.:-])(\\d{1,2}|\\p{Alpha}{3,9})(?:[/.-] ?| )(\\d{1,2}|\\p{Alpha}{3,9})(?:[/.-] ?| )"
                    + "(\\d{4}|\\d{1,2})(?![\\d:])\\.?");

    private static final Pattern YEAR_FIRST = Pattern.compile("\\d{4,7}[/. -]\\w+[/. -]\\d|\\d{8}(?!\\d)");
    private static final Pattern TIME = Pattern.compile("(?i)\\d\\d?:\\d[\\d:.]*+ ?([ap]m)? ?([+-][\\d:]++)?");
    private static final Pattern FULL_YEAR = Pattern.compile("(?<![\\d+])\\d{4}(?!\\d)");
    private static final Pattern MONTH_NAME =
            Pattern.compile("(?i)(?<!\\p{Alpha})(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)");
    private static final Pattern CONSTANT = Pattern.compile("(?i)[+-]?infinity|epoch");

    private Dates() {}

    /** Whether it starts as 2026-03-04 does, and so needs no change. */
    static boolean isIso(char[] chars, int from, int to) {
        return to - from >= 10
                && chars[from + 4] == '-'
                && chars[from + 7] == '-'
                && Numbers.isDigit(chars[from])
                && Numbers.isDigit(chars[from + 1])
                && Numbers.isDigit(chars[from + 2])
                && Numbers.isDigit(chars[from + 3]);
    }

    static String read(String text, @Nullable DateOrder order) {
        if (YEAR_FIRST.matcher(text).lookingAt()
                || CONSTANT.matcher(text).matches()
                || (MONTH_NAME.matcher(text).find()
                        && FULL_YEAR.matcher(TIME.matcher(text).replaceAll(" ")).find())) {
            return text;
        }
        Matcher date = SHORT_START.matcher(text);
        if (!date.find()) {
            throw new SqlError(INVALID, LineError.show(text) + " is not a date with a day, a month and a year")
                    .withHint("Write it like 2026-03-04. In a spreadsheet, format the column as dates before saving.");
        }
        String first = date.group(1);
        String second = date.group(2);
        String third = date.group(3);
        String iso = switch (order == null ? onlyOrder(text, first, second, third) : order) {
            case DMY -> iso(third, second, first);
            case MDY -> iso(third, first, second);
            case YMD -> iso(first, second, third);
        };
        return iso + text.substring(date.end()) + (date.start() == 0 ? "" : " " + text.substring(0, date.start()));
    }

    private static DateOrder onlyOrder(String text, String first, String second, String third) {
        if (third.length() == 4 && isNumber(first) && isNumber(second)) {
            int a = Integer.parseInt(first);
            int b = Integer.parseInt(second);
            if (a > 12 || b > 12 || a == b) {
                return a > 12 ? DateOrder.DMY : DateOrder.MDY;
            }
        }
        throw new SqlError(INVALID, "the date " + LineError.show(text) + " is ambiguous")
                .withHint("Say the order of day, month and year with dateOrder=dmy, dateOrder=mdy or dateOrder=ymd.");
    }

    private static String iso(String year, String month, String day) {
        if (year.length() == 4 || !isNumber(year)) {
            return year + "-" + month + "-" + day;
        }
        // PostgreSQL's own rule for the century.
        int inCentury = Integer.parseInt(year);
        return ((inCentury < 70 ? 2000 : 1900) + inCentury) + "-" + month + "-" + day;
    }

    private static boolean isNumber(String part) {
        return Numbers.isDigit(part.charAt(0));
    }
}
