package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.frontend.rest.http.Refusal;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Checks on a request that binding does not make. */
final class Require {
    private Require() {}

    static <T> T field(String name, @Nullable T value) {
        if (value == null) {
            throw new SqlError(SqlState.PROTOCOL_VIOLATION, "field \"" + name + "\" is required");
        }
        return value;
    }

    /** What a path names. */
    static <T> T found(Optional<T> thing, String kind, Object name) {
        return thing.orElseThrow(() -> new Refusal(
                HttpStatus.NOT_FOUND,
                new SqlError(
                        kind.equals("table") ? SqlState.UNDEFINED_TABLE : SqlState.UNDEFINED_OBJECT,
                        kind + " \"" + name + "\" does not exist")));
    }

    /** A misspelt parameter must not pass for one that was left out. */
    static void knownParameters(HttpServletRequest request, List<String> known) {
        request.getParameterMap().forEach((name, values) -> {
            if (!known.contains(name)) {
                throw new SqlError(SqlState.PROTOCOL_VIOLATION, "unknown parameter \"" + name + "\"")
                        .withHint("The parameters are " + known + ".");
            }
            if (values.length > 1) {
                throw new SqlError(SqlState.PROTOCOL_VIOLATION, "parameter \"" + name + "\" is given twice");
            }
        });
    }
}
