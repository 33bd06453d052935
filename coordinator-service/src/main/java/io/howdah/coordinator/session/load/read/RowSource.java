package io.howdah.coordinator.session.load.read;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user's file as rows for COPY. What is wrong with the file is thrown as a {@link LineError}. */
public sealed interface RowSource permits CsvSource, NdjsonSource {
    /** Starts to read, once the table is known. The arguments are as for {@link #open}. */
    interface Opener {
        RowSource open(List<LoadColumn> table, List<LoadColumn> required, int rowLimit) throws IOException;
    }

    /**
     * @param required columns that every row must have a field for, if only {@link LoadBatch#DEFAULT}
     * @param rowLimit the most characters that one row may have
     */
    static RowSource open(
            InputStream body, LoadOptions options, List<LoadColumn> table, List<LoadColumn> required, int rowLimit)
            throws IOException {
        FileText text = new FileText(body, options.charset(), rowLimit);
        return switch (options.format()) {
            case CSV -> new CsvSource(text, options, new ColumnNames(table, options.ignore()), required);
            case NDJSON -> new NdjsonSource(text, options, new ColumnNames(table, options.ignore()), required);
        };
    }

    /** The columns that the rows' fields are for. */
    List<LoadColumn> columns();

    /** The next rows, or null at the end. */
    @Nullable
    LoadBatch next() throws IOException;

    /** The lines so far that were neither a row nor the header. */
    long skippedLines();
}
