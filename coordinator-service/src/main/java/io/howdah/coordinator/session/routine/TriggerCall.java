package io.howdah.coordinator.session.routine;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call of a trigger's function. Rows are text.
 *
 * @param variables those that start with TG_, by the rest of their names
 * @param rowType the OID of the table's
 * @param transitionTables each as an array of rows, by its name
 * @param root the name of the table, or of the root of its partition tree
 */
public record TriggerCall(
        long function,
        Map<String, @Nullable String> variables,
        long rowType,
        @Nullable String oldRow,
        @Nullable String newRow,
        long arrayType,
        Map<String, String> transitionTables,
        String root) {
    private static final long NAME = 19;
    private static final long TEXT_ARRAY = 1009;

    void declare(Namespace scope, Types types) {
        Type record = types.of(Type.RECORD);
        scope.declare("new", new Variable("new", record, false)).value = new Value(types.of(rowType), newRow);
        scope.declare("old", new Variable("old", record, false)).value = new Value(types.of(rowType), oldRow);
        variables.forEach((name, text) -> {
            Type type = types.of(
                    switch (name) {
                        case "when", "level", "op" -> Type.TEXT;
                        case "relid" -> Type.OID;
                        case "nargs" -> Type.INTEGER;
                        case "argv" -> TEXT_ARRAY;
                        default -> NAME;
                    });
            scope.declare("tg_" + name, new Variable("tg_" + name, type, false)).value = new Value(type, text);
        });
    }
}
