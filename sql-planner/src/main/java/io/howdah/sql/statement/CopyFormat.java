package io.howdah.sql.statement;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.primitives.Booleans;
import io.howdah.model.Quote;
import io.howdah.model.SqlError;
import io.howdah.sql.lexer.TokenKind;
import io.howdah.sql.lexer.Tokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the options of a COPY say, once PostgreSQL has accepted them.
 *
 * @param defaultText what stands for a column's default; null if nothing does
 * @param encoding null for UTF8
 * @param forced the columns of FORCE_QUOTE, FORCE_NOT_NULL and FORCE_NULL, by those names in lower case
 * @param skipping null unless ON_ERROR is ignore
 */
public record CopyFormat(
        Kind kind,
        byte delimiter,
        String nullText,
        @Nullable String defaultText,
        Header header,
        byte quote,
        byte escape,
        @Nullable String encoding,
        Map<String, List<String>> forced,
        @Nullable Skipping skipping) {
    public static final String FORCE_QUOTE = "force_quote";
    public static final String FORCE_NOT_NULL = "force_not_null";
    public static final String FORCE_NULL = "force_null";

    public enum Kind {
        TEXT,
        CSV,
        BINARY
    }

    public enum Header {
        NONE,
        PRESENT,
        MATCH
    }

    /** @param verbosity {@code silent}, {@code default} or {@code verbose} */
    public record Skipping(long limit, String verbosity) {}

    /**
     * @param columns those that the COPY takes, for which {@code *} stands
     * @param strings gives the value of any kind of string constant
     */
    public static CopyFormat of(CopyCommand command, List<String> columns, UnaryOperator<String> strings) {
        Map<String, String> values = new HashMap<>();
        Map<String, List<String>> forced = new HashMap<>();
        for (CopyCommand.Option option : command.options()) {
            if (option.name().startsWith("force_")) {
                forced.put(option.name(), option.columns().isEmpty() ? columns : option.columns());
            } else {
                values.put(option.name(), value(new Tokens(option.sql()), strings));
            }
        }
        Kind kind = Kind.valueOf(Ascii.toUpperCase(values.getOrDefault("format", "text")));
        String quote = values.getOrDefault("quote", "\"");
        String encoding = values.getOrDefault("encoding", "utf8");
        String limit = values.get("reject_limit");
        return new CopyFormat(
                kind,
                (byte) values.getOrDefault("delimiter", kind == Kind.CSV ? "," : "\t")
                        .charAt(0),
                values.getOrDefault("null", kind == Kind.CSV ? "" : "\\N"),
                values.get("default"),
                switch (Ascii.toLowerCase(values.getOrDefault("header", "off"))) {
                    case "off", "false", "0" -> Header.NONE;
                    case "match" -> Header.MATCH;
                    default -> Header.PRESENT;
                },
                (byte) quote.charAt(0),
                (byte) values.getOrDefault("escape", quote).charAt(0),
                kind == Kind.BINARY || encoding.matches("(?i)utf-?8|unicode") ? null : encoding,
                forced,
                values.getOrDefault("on_error", "stop").equalsIgnoreCase("stop")
                        ? null
                        : new Skipping(
                                limit == null
                                        ? Long.MAX_VALUE
                                        : Long.parseLong(strings.apply(Quote.literal(limit) + "::bigint")),
                                Ascii.toLowerCase(values.getOrDefault("log_verbosity", "default"))));
    }

    private static String value(Tokens value, UnaryOperator<String> strings) {
        if (value.size() == 0) {
            return "true";
        }
        if (value.size() == 1 && value.isName(0)) {
            return value.name(0);
        }
        if (value.is(0, "(") || value.is(0, "*")) {
            throw SqlError.unsupported("this option of COPY cannot take a list", "Give it one value, in quotes.");
        }
        return value.size() == 1 && value.kind(0) == TokenKind.STRING ? value.string(0) : strings.apply(value.sql());
    }

    /** A signature, no flags and no extension. */
    public static byte[] binaryHeader() {
        return new byte[] {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0, 0, 0, 0, 0, 0, 0, 0, 0};
    }

    public boolean csv() {
        return kind == Kind.CSV;
    }

    public boolean binary() {
        return kind == Kind.BINARY;
    }

    /** For each of these columns, whether the option names it. */
    public boolean[] forces(String option, List<String> columns) {
        List<String> named = forced.getOrDefault(option, List.of());
        return Booleans.toArray(Lists.transform(columns, named::contains));
    }
}
