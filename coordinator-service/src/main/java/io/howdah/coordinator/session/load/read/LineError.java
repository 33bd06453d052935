package io.howdah.coordinator.session.load.read;

import io.howdah.model.SqlError;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An error at a line of the user's file. Its message starts with the place. */
public final class LineError extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int SHOWN_CHARACTERS = 60;

    public static final String BAD_FORMAT = "22P04";

    private final long line;
    private final SqlError error;
    private final SqlError unplaced;

    public LineError(long line, @Nullable String column, SqlError cause) {
        super("line " + line + (column == null ? "" : ", column \"" + column + "\"") + ": " + cause.getMessage());
        SqlError placed = cause.withMessage(Objects.requireNonNull(getMessage()));
        this.line = line;
        this.unplaced = cause;
        this.error = column == null ? placed : placed.withColumn(column);
    }

    /** Counted from 1. For a row that spans lines, its first. */
    public long line() {
        return line;
    }

    public SqlError error() {
        return error;
    }

    /** With its own message, which does not say the place. */
    public SqlError unplaced() {
        return unplaced;
    }

    /** The start of a value, in quotes, for a message. */
    static String show(String value) {
        boolean cut = value.codePointCount(0, value.length()) > SHOWN_CHARACTERS;
        return '"' + (cut ? value.substring(0, value.offsetByCodePoints(0, SHOWN_CHARACTERS)) + "..." : value) + '"';
    }
}
