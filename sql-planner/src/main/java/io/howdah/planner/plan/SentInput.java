package io.howdah.planner.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A few rows that earlier stages leave on the catalog, and that go to foreign segments in the text of their SQL.
 *
 * @param reader gives them to the coordinator, with one more than {@link #MOST_ROWS} if there are too many
 * @param error the parameter that is set if those stages have failed
 * @param value the parameter that takes the one value; null if the rows are a set
 */
public record SentInput(
        int input,
        Stage reader,
        List<String> types,
        int error,
        @Nullable Integer value) {
    public static final int MOST_ROWS = 10_000;
    public static final int MOST_BYTES = 1 << 20;
}
