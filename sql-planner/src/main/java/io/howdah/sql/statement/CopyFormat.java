package io.howdah.sql.statement;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.primitives.Booleans;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The options of a COPY in the text or the CSV format.
 *
 * @param defaultText what stands for a column's default; null if nothing does
 * @param forced the columns of FORCE_QUOTE, FORCE_NOT_NULL and FORCE_NULL, by those names in lower case; none for {@code *}
 */
public record CopyFormat(
        boolean csv,
        char delimiter,
        String nullText,
        @Nullable String defaultText,
        Header header,
        char quote,
        char escape,
        Map<String, List<String>> forced) {
    private static final Set<String> KNOWN = Set.of(
            "format",
            "delimiter",
            "null",
            "default",
            "header",
            "quote",
            "escape",
            "freeze",
            "encoding",
            "on_error",
            "log_verbosity",
            "reject_limit");

    public enum Header {
        NONE,
        PRESENT,
        MATCH
    }

    static CopyFormat of(Map<String, String> options, Map<String, List<String>> forced, boolean fromClient) {
        for (String name : Sets.difference(options.keySet(), KNOWN)) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "option \"" + name + "\" not recognized");
        }
        String format = options.getOrDefault("format", "text");
        if (format.equals("binary")
                || !options.getOrDefault("on_error", "stop").equalsIgnoreCase("stop")
                || options.containsKey("reject_limit")
                || !options.getOrDefault("encoding", "utf8").matches("(?i)utf-?8|unicode")) {
            throw SqlError.unsupported(
                    "COPY cannot use the binary format, ON_ERROR, or an encoding other than UTF8",
                    "Use the text or the CSV format.");
        }
        require(
                format.matches("text|csv"),
                SqlState.INVALID_PARAMETER_VALUE,
                "COPY format \"" + format + "\" not recognized");
        boolean csv = format.equals("csv");
        for (String name :
                Sets.union(forced.keySet(), Sets.intersection(options.keySet(), Set.of("quote", "escape")))) {
            require(csv, SqlState.FEATURE_NOT_SUPPORTED, "COPY " + Ascii.toUpperCase(name) + " requires CSV mode");
        }
        for (String name : Sets.union(forced.keySet(), Sets.intersection(options.keySet(), Set.of("default")))) {
            require(
                    name.equals("force_quote") != fromClient,
                    name.equals("force_quote") || name.equals("default")
                            ? SqlState.FEATURE_NOT_SUPPORTED
                            : SqlState.INVALID_PARAMETER_VALUE,
                    "COPY " + Ascii.toUpperCase(name) + " cannot be used with COPY " + (fromClient ? "FROM" : "TO"));
        }
        char quote = character(options, "quote", '"');
        char delimiter = character(options, "delimiter", csv ? ',' : '\t');
        String nullText = options.getOrDefault("null", csv ? "" : "\\N");
        String barred = csv ? "\r\n" + quote : "\r\n\\.abcdefghijklmnopqrstuvwxyz0123456789";
        require(
                barred.indexOf(delimiter) < 0,
                SqlState.INVALID_PARAMETER_VALUE,
                "COPY delimiter cannot be \"" + delimiter + "\"");
        require(
                CharMatcher.anyOf("\r\n" + delimiter + (csv ? quote : delimiter))
                        .matchesNoneOf(nullText),
                SqlState.INVALID_PARAMETER_VALUE,
                "COPY's NULL cannot hold the delimiter, the quote or a line break");
        require(
                !nullText.equals(options.get("default")),
                SqlState.FEATURE_NOT_SUPPORTED,
                "NULL specification and DEFAULT specification cannot be the same");
        return new CopyFormat(
                csv,
                delimiter,
                nullText,
                options.get("default"),
                header(options.getOrDefault("header", "off"), fromClient),
                quote,
                character(options, "escape", quote),
                forced);
    }

    /** For each of these columns, whether the option names it. */
    public boolean[] forces(String option, List<String> columns) {
        List<String> named = forced.get(option);
        for (String name : named == null ? List.<String>of() : named) {
            require(
                    columns.contains(name),
                    "42P10",
                    Ascii.toUpperCase(option) + " column \"" + name + "\" not referenced by COPY");
        }
        return Booleans.toArray(
                Lists.transform(columns, column -> named != null && (named.isEmpty() || named.contains(column))));
    }

    private static Header header(String value, boolean fromClient) {
        return switch (Ascii.toLowerCase(value)) {
            case "on", "true", "1" -> Header.PRESENT;
            case "off", "false", "0" -> Header.NONE;
            case "match" -> {
                require(fromClient, SqlState.FEATURE_NOT_SUPPORTED, "cannot use \"match\" with HEADER in COPY TO");
                yield Header.MATCH;
            }
            default -> throw new SqlError(SqlState.SYNTAX_ERROR, "header requires a Boolean value or \"match\"");
        };
    }

    private static char character(Map<String, String> options, String name, char usual) {
        String value = options.getOrDefault(name, String.valueOf(usual));
        require(
                value.length() == 1 && value.charAt(0) < 128,
                SqlState.FEATURE_NOT_SUPPORTED,
                "COPY " + name + " must be a single one-byte character");
        return value.charAt(0);
    }

    private static void require(boolean holds, String sqlState, String message) {
        if (!holds) {
            throw new SqlError(sqlState, message);
        }
    }
}
