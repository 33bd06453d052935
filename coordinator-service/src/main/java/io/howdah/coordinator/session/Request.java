package io.howdah.coordinator.session;

import io.howdah.coordinator.result.ResultColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One statement, or several with semicolons between them, and the values of {@code $1}, {@code $2} and so on. */
public record Request(String sql, List<Argument> arguments) {
    /** A parameter's value. Its text may depend on the type that PostgreSQL infers for the parameter. */
    public interface Argument {
        /**
         * @return PostgreSQL's text for the value, or null for NULL
         */
        @Nullable
        String text(ResultColumn.Shape type);
    }
}
