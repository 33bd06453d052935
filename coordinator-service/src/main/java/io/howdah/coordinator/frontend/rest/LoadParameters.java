package io.howdah.coordinator.frontend.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.howdah.coordinator.session.load.read.LoadOptions;
import io.howdah.coordinator.session.load.read.LoadOptions.DateOrder;
import io.howdah.coordinator.session.load.read.LoadOptions.Decimal;
import io.howdah.coordinator.session.load.read.LoadOptions.EmptyRows;
import io.howdah.coordinator.session.load.read.LoadOptions.Format;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;

/** The query parameters of a load, but for {@code null}, which no Java field can be called. */
record LoadParameters(
        @Parameter(description = "Whether a CSV file has a header. Default: true.") @Nullable
        Boolean header,

        @Parameter(description = "One character, or comma, semicolon, tab or bar. Default: whichever of those fits.")
        @Nullable
        String delimiter,

        @Parameter(description = "The table's columns in the file's order, with commas between.") @Nullable
        String columns,

        @Parameter(description = "Header names or keys whose values are left out, with commas between.") @Nullable
        String ignore,

        @Parameter(description = "Whether to cut spaces off text, and read blank text as NULL. Default: false.")
        @Nullable
        Boolean trim,

        @Parameter(description = "How many lines to pass over first.") @Nullable
        Integer skip,

        @Parameter(description = "Default: the one in Content-Type, or else UTF-8.") @Nullable
        String charset,

        @Parameter(description = "How to read 03/04/2026.", schema = @Schema(allowableValues = {"dmy", "mdy", "ymd"}))
        @Nullable
        DateOrder dateOrder,

        @Parameter(description = "The mark before decimals.", schema = @Schema(allowableValues = {"point", "comma"}))
        @Nullable
        Decimal decimal,

        @Parameter(
                description = "Whether a CSV row with only empty fields is no row, or one of NULLs.",
                schema = @Schema(allowableValues = {"skip", "keep"}))
        @Nullable
        EmptyRows emptyRows,

        @Parameter(description = ApiDescription.SESSION) @Nullable
        String session,

        @Parameter(description = ApiDescription.TIMEOUT) @Nullable
        Long timeoutMs) {
    static final String NULL = "null";
    static final List<String> NAMES = Stream.concat(
                    Stream.of(LoadParameters.class.getRecordComponents()).map(component -> component.getName()),
                    Stream.of(NULL))
            .toList();

    LoadOptions options(MediaType contentType, @Nullable String nullText) {
        Format format = MediaType.APPLICATION_NDJSON.includes(contentType) ? Format.NDJSON : Format.CSV;
        if (format == Format.NDJSON && (delimiter != null || nullText != null || emptyRows != null)) {
            throw invalid("delimiter, null and emptyRows are only for CSV");
        }
        if (skip != null && (skip < 0 || skip > LoadOptions.MAX_SKIP)) {
            throw invalid("skip must be from 0 to " + LoadOptions.MAX_SKIP);
        }
        return new LoadOptions(
                format,
                charset == null ? requireNonNullElse(contentType.getCharset(), UTF_8) : charset(charset),
                requireNonNullElse(header, true),
                requireNonNullElse(skip, 0),
                delimiter == null ? null : delimiter(delimiter),
                requireNonNullElse(nullText, ""),
                requireNonNullElse(trim, false),
                columns == null ? null : names(columns),
                ignore == null ? List.of() : names(ignore),
                dateOrder,
                decimal,
                emptyRows);
    }

    private static List<String> names(String list) {
        return List.of(list.split(",", -1));
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw invalid("unknown charset \"" + name + "\"").withHint("Try UTF-8, UTF-16 or windows-1252.");
        }
    }

    private static char delimiter(String name) {
        return switch (name) {
            case "comma" -> ',';
            case "semicolon" -> ';';
            case "tab", "\\t" -> '\t';
            case "bar" -> '|';
            default -> {
                if (name.length() != 1 || "\"\r\n\0".contains(name)) {
                    throw invalid("the delimiter must be one character, other than a quote or a line end")
                            .withHint("The words comma, semicolon, tab and bar work too.");
                }
                yield name.charAt(0);
            }
        };
    }

    private static SqlError invalid(String message) {
        return new SqlError(SqlState.INVALID_PARAMETER_VALUE, message);
    }
}
