package io.howdah.planner.plan;

import io.howdah.model.ColocationGroup;
import io.howdah.sql.tree.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values of a distribution key, which may depend on parameters.
 *
 * @param values null unless each is a bare constant or parameter
 * @param hashes a query for their hashes, for when Java cannot work those out
 */
public record RoutingKeys(ColocationGroup group, @Nullable List<Value> values, Template hashes) {
    public sealed interface Value {}

    public record Constant(@Nullable String text) implements Value {}

    public record Argument(int number) implements Value {}
}
