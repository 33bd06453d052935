package io.howdah.coordinator.execution;

import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.schema.catalog.ResultTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A parameter's value.
 *
 * @param type its type's OID, or 0 to have PostgreSQL infer it
 * @param text gives PostgreSQL's text for it, or null for NULL, once the type is known
 */
public record Argument(int type, Function<ResultColumn.Shape, @Nullable String> text) {
    public static Argument of(@Nullable String text) {
        return new Argument(0, type -> text);
    }

    public static List<@Nullable String> texts(List<Argument> arguments, List<ResultTypes.Type> types) {
        List<@Nullable String> texts = new ArrayList<>();
        for (Argument argument : arguments) {
            texts.add(argument.text().apply(types.get(texts.size()).shape()));
        }
        return texts;
    }
}
