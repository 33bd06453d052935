package io.howdah.coordinator.session.load.read;

import io.howdah.coordinator.session.load.read.CsvLayout.Field;
import io.howdah.coordinator.session.load.read.CsvLayout.Into;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One way to read the record that starts at a line, and what that says of whether the line is a row.
 */
record CsvReading(Line line, CsvDialect dialect, List<String> cells) {
    /** @param number counted from 1 */
    record Line(int number, int offset, String text) {}

    long filled() {
        return cells.stream().filter(cell -> !cell.isBlank()).count();
    }

    /** Whether it has a cell for each field, and at most an empty one more. */
    boolean fits(List<Field> fields) {
        int extra = cells.size() - fields.size();
        return extra == 0 || (extra == 1 && cells.getLast().isEmpty());
    }

    boolean fillsMost(List<Field> fields) {
        return 2 * filled() > fields.size();
    }

    /** Whether a cell that is for a number or a date has one. */
    boolean hasTypedValue(List<Field> fields) {
        return typedCells(fields).contains(true);
    }

    /** Whether a cell that is for a number or a date has other text, as a name or a title does. */
    boolean hasMistypedValue(List<Field> fields) {
        return typedCells(fields).contains(false);
    }

    /** Whether it could be a row, even a faulty one: it has a row's values, or would load. */
    boolean looksLikeRow(List<Field> fields) {
        if (hasMistypedValue(fields)) {
            return hasTypedValue(fields) && fillsMost(fields);
        }
        return hasTypedValue(fields) || fillsMost(fields) || (filled() > 0 && fits(fields) && !lacksValue(fields));
    }

    private boolean lacksValue(List<Field> fields) {
        return IntStream.range(0, fields.size())
                .anyMatch(i -> cells.get(i).isEmpty()
                        && fields.get(i) instanceof Into(LoadColumn column)
                        && !column.nullable());
    }

    /** For each cell that is for a number or a date and is not blank, whether it could be one. */
    private List<Boolean> typedCells(List<Field> fields) {
        return IntStream.range(0, Math.min(fields.size(), cells.size()))
                .boxed()
                .<Boolean>mapMulti((i, fits) -> {
                    String cell = cells.get(i).strip();
                    if (!cell.isEmpty() && fields.get(i) instanceof Into(LoadColumn column)) {
                        switch (column.kind()) {
                            case INTEGER, NUMBER -> fits.accept(Numbers.isNumber(cell));
                            case DATE -> fits.accept(Numbers.isDigit(cell.charAt(0)));
                            case TOKEN, TEXT -> {}
                        }
                    }
                })
                .toList();
    }
}
