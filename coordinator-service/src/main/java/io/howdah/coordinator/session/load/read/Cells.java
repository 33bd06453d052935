package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.session.load.read.LoadColumn.Kind;
import io.howdah.coordinator.session.load.read.LoadOptions.DateOrder;
import io.howdah.coordinator.session.load.read.LoadOptions.Decimal;
import io.howdah.model.SqlError;
import org.jspecify.annotations.Nullable;

/** Turns what people write in one file's cells into PostgreSQL's text. */
final class Cells {
    private final @Nullable DateOrder dateOrder;
    private final @Nullable Decimal decimal;
    private final boolean trim;
    /** Whether 1.234 may mean a thousand and more. That ends at the first number, such as 1.5, that rules it out. */
    private boolean pointInDoubt;

    private @Nullable LineError doubt;

    /** @param semicolons whether the file has them between fields, as spreadsheets with a decimal comma do */
    Cells(LoadOptions options, boolean semicolons) {
        this.dateOrder = options.dateOrder();
        this.decimal = options.decimal();
        this.trim = options.trim();
        this.pointInDoubt = semicolons && decimal == null;
    }

    /** A quick test for the many cells, none of them empty, that {@link #read} would not change. */
    boolean isPlain(Kind kind, char[] chars, int from, int to) {
        return switch (kind) {
            case TEXT -> !trim;
            case TOKEN -> !trim && chars[from] > ' ';
            case INTEGER -> Numbers.isPlain(chars, from, to, false);
            case NUMBER -> Numbers.isPlain(chars, from, to, !pointInDoubt && decimal != Decimal.COMMA);
            case DATE -> Dates.isIso(chars, from, to);
        };
    }

    /** Null for a blank where the type has no such value. */
    @Nullable
    String read(LoadColumn column, String text, long line) {
        Kind kind = column.kind();
        if ((trim || kind != Kind.TEXT) && text.isBlank()) {
            return null;
        }
        try {
            return switch (kind) {
                case TEXT, TOKEN -> trim ? text.strip() : text;
                case DATE -> Dates.read(strip(text), dateOrder);
                case INTEGER -> Numbers.read(strip(text), decimal, true);
                case NUMBER -> number(column, strip(text), line);
            };
        } catch (SqlError e) {
            throw new LineError(line, column.name(), e);
        }
    }

    private String number(LoadColumn column, String text, long line) {
        String number = Numbers.read(text, decimal, false);
        if (pointInDoubt && text.contains(".")) {
            if (!Numbers.isAmbiguous(text)) {
                pointInDoubt = false;
                doubt = null;
            } else if (doubt == null) {
                doubt = new LineError(line, column.name(), Numbers.ambiguous(text));
            }
        }
        return number;
    }

    /** Comes at the end of the file. */
    void requireNoDoubt() {
        if (doubt != null) {
            throw doubt;
        }
    }

    /** Spreadsheets and web pages put no-break spaces in numbers and times. */
    private static String strip(String text) {
        return text.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
    }
}
