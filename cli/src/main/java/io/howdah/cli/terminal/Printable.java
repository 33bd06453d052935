package io.howdah.cli.terminal;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jline.utils.WCWidth;

/** Shows control characters as escapes, so that stored text cannot drive the terminal. */
public final class Printable {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private Printable() {}

    public static String line(String text) {
        return CONTROL.matcher(text).replaceAll(found -> Matcher.quoteReplacement(escape(found.group())));
    }

    /** Keeps the line breaks. */
    public static String lines(String text) {
        return text.lines().map(Printable::line).collect(Collectors.joining("\n"));
    }

    /** The number of terminal cells that the text takes. */
    public static int width(String text) {
        return text.codePoints().map(c -> Math.max(0, WCWidth.wcwidth(c))).sum();
    }

    private static String escape(String control) {
        return switch (control) {
            case "\n" -> "\\n";
            case "\r" -> "\\r";
            case "\t" -> "\\t";
            default -> "\\x" + HexFormat.of().toHexDigits((byte) control.charAt(0));
        };
    }
}
