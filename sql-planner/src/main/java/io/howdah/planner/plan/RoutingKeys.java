package io.howdah.planner.plan;

import io.howdah.model.ColocationGroup;
import io.howdah.model.KeyType;
import io.howdah.sql.tree.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values of a distribution key, which may depend on parameters.
 *
 * @param keys null unless each is a bare constant or parameter
 * @param hashes a query for their hashes, for when Java cannot work those out
 * @param ofPolicy whether only a policy keeps the rows to them. If their query then fails or gives a NULL, any key may matter
 */
public record RoutingKeys(ColocationGroup group, @Nullable List<Key> keys, Template hashes, boolean ofPolicy) {
    public sealed interface Value {}

    public record Constant(@Nullable String text) implements Value {}

    public record Argument(int number) implements Value {}

    public record Setting(String name) implements Value {}

    /**
     * @param array whether the value's elements are the keys
     * @param room the {@link KeyType#room} of the type that it is cast to
     */
    public record Key(Value value, boolean array, int room) {}

    public boolean isOneValue() {
        return !ofPolicy && keys != null && keys.size() == 1 && !keys.getFirst().array();
    }
}
