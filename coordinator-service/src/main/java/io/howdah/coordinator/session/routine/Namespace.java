package io.howdah.coordinator.session.routine;

import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that a block, a loop or a routine declares. */
final class Namespace {
    private final @Nullable Namespace outer;
    private final String label;
    private final Map<String, Variable> variables = new HashMap<>();

    /** @param fields the names that follow the variable's */
    record Found(Variable variable, List<String> fields) {}

    Namespace(@Nullable Namespace outer, String label) {
        this.outer = outer;
        this.label = label;
    }

    Variable declare(String name, Variable variable) {
        variables.put(name, variable);
        return variable;
    }

    /** The names that it has by now. */
    Namespace copy() {
        Namespace copy = new Namespace(outer, label);
        copy.variables.putAll(variables);
        return copy;
    }

    @Nullable
    Found find(List<String> name) {
        for (Namespace scope = this; scope != null; scope = scope.outer) {
            Found found = scope.own(name);
            if (found == null && name.size() > 1 && scope.label.equals(name.getFirst())) {
                found = scope.own(name.subList(1, name.size()));
            }
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private @Nullable Found own(List<String> name) {
        Variable variable = variables.get(name.getFirst());
        return variable == null || (name.size() > 1 && !variable.type.isRow())
                ? null
                : new Found(variable, name.subList(1, name.size()));
    }

    Found require(List<String> name) {
        Found found = find(name);
        if (found == null) {
            throw new SqlError(SqlState.SYNTAX_ERROR, "\"" + String.join(".", name) + "\" is not a known variable");
        }
        return found;
    }
}
