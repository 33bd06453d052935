package io.howdah.cli.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a result as it arrives. Values are PostgreSQL's text. */
public interface RowSink {
    /** Comes before any row, and is empty for a statement with no result. */
    default void columns(List<ResultField> columns) {}

    void row(List<@Nullable String> values);
}
