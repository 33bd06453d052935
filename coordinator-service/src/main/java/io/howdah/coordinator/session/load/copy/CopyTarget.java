package io.howdah.coordinator.session.load.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.howdah.coordinator.session.load.LoadTarget;
import io.howdah.coordinator.session.load.read.LineError;
import io.howdah.coordinator.session.load.read.LoadColumn;
import io.howdah.model.SqlError;
import io.howdah.sql.statement.CopyCommand;
import io.howdah.sql.tree.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A distributed table, as one COPY fills it. The workers' rows have a field for each {@code added} column, and then the
 * client's own fields.
 *
 * @param label the table's bare name
 * @param added those that the client leaves out, and whose defaults no worker may evaluate
 * @param catalogDefaults SQL for each default of that kind, by its column's name
 */
record CopyTarget(
        String label,
        List<CopyColumn> added,
        List<CopyColumn> named,
        Map<String, String> catalogDefaults,
        Set<String> withDefault,
        @Nullable String key) {
    /** PostgreSQL shows so many bytes of a line or a value. */
    private static final int SHOWN_BYTES = 100;

    static CopyTarget of(CopyCommand command, LoadTarget load, Map<String, CopyColumn> table) {
        List<String> named = command.columns().isEmpty() ? CopyColumn.usual(table) : command.columns();
        Map<String, String> defaults = new HashMap<>();
        load.catalogDefaults().forEach((column, sql) -> {
            if (!column.generated()) {
                defaults.put(column.name(), sql);
            }
        });
        return new CopyTarget(
                load.relation().name(),
                table.values().stream()
                        .filter(column -> defaults.containsKey(column.name()) && !named.contains(column.name()))
                        .toList(),
                named.stream().map(name -> requireNonNull(table.get(name))).toList(),
                defaults,
                load.columns().stream()
                        .filter(LoadColumn::hasDefault)
                        .map(LoadColumn::name)
                        .collect(Collectors.toSet()),
                load.relation().key().map(Relation.Attribute::name).orElse(null));
    }

    /** The columns of the workers' rows. */
    List<CopyColumn> sent() {
        return Stream.concat(added.stream(), named.stream()).toList();
    }

    /** Where the key is in the workers' rows, or -1. */
    int keyField() {
        return names(sent()).indexOf(key == null ? "" : key);
    }

    static List<String> names(List<CopyColumn> columns) {
        return columns.stream().map(CopyColumn::name).toList();
    }

    /** @param rest what the context says after the line's number */
    LineError at(long line, String rest, SqlError error) {
        return new LineError(line, null, error.withContext("COPY " + label + ", line " + line + rest));
    }

    static SqlError badFormat(String message) {
        return new SqlError(LineError.BAD_FORMAT, message);
    }

    /** A line or a value, as PostgreSQL's messages quote it. */
    static String shown(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length <= SHOWN_BYTES) {
            return '"' + text + '"';
        }
        int end = SHOWN_BYTES;
        while ((bytes[end] & 0xc0) == 0x80) {
            end--;
        }
        return '"' + new String(bytes, 0, end, UTF_8) + "...\"";
    }
}
