package io.howdah.coordinator.session.load.read;

import java.util.List;

/**
 * How a CSV file's rows are written, and where.
 *
 * @param offset where the header, or else the first row, starts in the file's text
 * @param linesBefore the lines before that
 */
record CsvLayout(CsvDialect dialect, List<Field> fields, int offset, int linesBefore) {
    /** What a place in each row is for. */
    sealed interface Field {}

    record Into(LoadColumn column) implements Field {}

    /** The user asked for it to be left out. */
    record Ignored() implements Field {}

    /** It has no name, as after a delimiter that ends the line, and so must have no value. */
    record Unnamed() implements Field {}

    List<LoadColumn> columns() {
        return fields.stream()
                .<LoadColumn>mapMulti((field, columns) -> {
                    if (field instanceof Into(LoadColumn column)) {
                        columns.accept(column);
                    }
                })
                .toList();
    }
}
