package io.howdah.e2e.harness;

import io.howdah.cli.client.ResultField;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** What Howdah or a plain PostgreSQL said to one statement. */
public sealed interface Answer {
    /** Values are PostgreSQL's text, or null. Only Howdah has stats. */
    record Rows(List<ResultField> columns, List<List<String>> rows, long rowCount, JsonNode stats) implements Answer {
        /** The value of a result with one row and one column. */
        public String value() {
            if (rows.size() != 1 || columns.size() != 1) {
                throw new AssertionError("wanted one value, got " + this);
            }
            return rows.getFirst().getFirst();
        }

        public List<String> firstColumn() {
            return rows.stream().map(List::getFirst).toList();
        }

        public long stat(String name) {
            return stats.required(name).asLong();
        }

        @Override
        public String toString() {
            return rowCount + " rows " + rows.subList(0, Math.min(6, rows.size()));
        }

        private Optional<String> compare(Rows wanted, boolean ordered) {
            if (!columns.equals(wanted.columns)) {
                return difference("columns " + columns, "columns " + wanted.columns);
            }
            if (rowCount != wanted.rowCount || rows.size() != wanted.rows.size()) {
                return difference(this, wanted);
            }
            List<List<String>> ours = ordered ? rows : sorted();
            List<List<String>> theirs = ordered ? wanted.rows : wanted.sorted();
            for (int i = 0; i < ours.size(); i++) {
                if (!same(ours.get(i), theirs.get(i))) {
                    return difference(ours.get(i) + " as row " + (i + 1) + " of " + rowCount, theirs.get(i));
                }
            }
            return Optional.empty();
        }

        private List<List<String>> sorted() {
            record Keyed(String key, List<String> row) {}
            return rows.stream()
                    .map(row -> new Keyed(sortKey(row), row))
                    .sorted(Comparator.comparing(Keyed::key))
                    .map(Keyed::row)
                    .toList();
        }

        /** Exact values come first, so that floats, which may differ a little, only break ties. */
        private String sortKey(List<String> row) {
            StringBuilder exact = new StringBuilder();
            StringBuilder floats = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                String value = row.get(i);
                exact.append(value == null ? "\0n" : "\0v");
                if (value != null && tolerance(i) > 0) {
                    floats.append(String.format(Locale.ROOT, "%.4e ", Double.parseDouble(value)));
                } else if (value != null) {
                    exact.append(value);
                }
            }
            return exact + "\0" + floats + row;
        }

        private boolean same(List<String> ours, List<String> theirs) {
            return ours.size() == theirs.size()
                    && IntStream.range(0, ours.size()).allMatch(i -> same(ours.get(i), theirs.get(i), tolerance(i)));
        }

        private static boolean same(String ours, String theirs, double tolerance) {
            if (Objects.equals(ours, theirs) || tolerance == 0 || ours == null || theirs == null) {
                return Objects.equals(ours, theirs);
            }
            double x = Double.parseDouble(ours);
            double y = Double.parseDouble(theirs);
            return Double.isFinite(x - y)
                    && Math.abs(x - y) <= Math.max(1e-12, tolerance * Math.max(Math.abs(x), Math.abs(y)));
        }

        /** A sum of floats depends on the order of its terms. */
        private double tolerance(int column) {
            return switch (columns.get(column).type()) {
                case "float4" -> 1e-5;
                case "float8" -> 1e-9;
                default -> 0;
            };
        }
    }

    /** Only Howdah has a problem, which is its problem JSON. */
    record Failed(String sqlState, String message, JsonNode problem) implements Answer {
        @Override
        public String toString() {
            return "error " + sqlState + ": " + message;
        }
    }

    /** Says how this differs from {@code wanted} in SQLSTATE, columns, row count or the text of a value. */
    default Optional<String> differenceFrom(Answer wanted, boolean ordered) {
        if (this instanceof Rows ours && wanted instanceof Rows theirs) {
            return ours.compare(theirs, ordered);
        }
        if (this instanceof Failed ours
                && wanted instanceof Failed theirs
                && ours.sqlState().equals(theirs.sqlState())) {
            return Optional.empty();
        }
        return difference(this, wanted);
    }

    private static Optional<String> difference(Object got, Object wanted) {
        return Optional.of("got    " + got + "\nwanted " + wanted);
    }
}
