package io.howdah.coordinator.session.load.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the column that a name in a file means: "Order Date" and "orderDate" are order_date. */
final class ColumnNames {
    private static final Pattern WORD_BREAKS = Pattern.compile("[\\h\\v_-]+");

    private final List<LoadColumn> table;
    private final Map<String, List<LoadColumn>> exact;
    private final Map<String, List<LoadColumn>> loose;
    private final Set<String> ignored;

    ColumnNames(List<LoadColumn> table, List<String> ignored) {
        this.table = table;
        this.exact = table.stream().collect(groupingBy(LoadColumn::name));
        this.loose = table.stream().collect(groupingBy(column -> loosen(column.name())));
        this.ignored = ignored.stream().map(ColumnNames::loosen).collect(toSet());
    }

    /** The columns that take values, in the table's order. */
    List<LoadColumn> writable() {
        return table.stream().filter(column -> !column.generated()).toList();
    }

    boolean knows(String name) {
        return isIgnored(name) || !candidates(name).isEmpty();
    }

    /** Null for a name whose values are to be left out. */
    @Nullable
    LoadColumn resolve(String name) {
        if (isIgnored(name)) {
            return null;
        }
        List<LoadColumn> found = candidates(name);
        String shown = LineError.show(name.strip());
        if (found.isEmpty()) {
            throw new SqlError(SqlState.UNDEFINED_COLUMN, "the table has no column " + shown)
                    .withDetail("Its columns are " + names(table) + ".")
                    .withHint("Correct the name, or leave its values out with ignore=<name>.");
        }
        if (found.size() > 1) {
            throw new SqlError("42702", shown + " could be any of the columns " + names(found))
                    .withHint("Spell the name exactly.");
        }
        if (found.getFirst().generated()) {
            throw new SqlError("42P10", "column " + shown + " is a generated column")
                    .withHint("Leave its values out with ignore=<name>.");
        }
        return found.getFirst();
    }

    static SqlError twice(LoadColumn column) {
        return new SqlError("42701", "column \"" + column.name() + "\" is named more than once");
    }

    private boolean isIgnored(String name) {
        return !ignored.isEmpty() && ignored.contains(loosen(name));
    }

    private List<LoadColumn> candidates(String name) {
        List<LoadColumn> found = exact.getOrDefault(name, exact.get(name.strip()));
        return found != null ? found : loose.getOrDefault(loosen(name), List.of());
    }

    private static String loosen(String name) {
        String composed = Normalizer.normalize(name, Normalizer.Form.NFC);
        return WORD_BREAKS.matcher(composed).replaceAll("").toLowerCase(Locale.ROOT);
    }

    private static String names(List<LoadColumn> columns) {
        return String.join(", ", columns.stream().map(LoadColumn::name).toList());
    }
}
