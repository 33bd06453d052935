package io.howdah.coordinator.session.load.read;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file. An option that is null is worked out where the file leaves no doubt, and is otherwise asked for.
 *
 * @param skip lines to pass over first
 * @param trim whether text loses the spaces around it, and is NULL if nothing is left
 * @param columns the table's columns in the file's order; an empty name leaves that field out
 * @param ignore names in the header, or keys, whose values are left out
 */
public record LoadOptions(
        Format format,
        Charset charset,
        boolean header,
        int skip,
        @Nullable Character delimiter,
        String nullText,
        boolean trim,
        @Nullable List<String> columns,
        List<String> ignore,
        @Nullable DateOrder dateOrder,
        @Nullable Decimal decimal,
        @Nullable EmptyRows emptyRows) {
    public static final int MAX_SKIP = 1000;

    public enum Format {
        CSV,
        NDJSON
    }

    public enum DateOrder {
        DMY,
        MDY,
        YMD
    }

    public enum Decimal {
        POINT,
        COMMA
    }

    public enum EmptyRows {
        SKIP,
        KEEP
    }
}
