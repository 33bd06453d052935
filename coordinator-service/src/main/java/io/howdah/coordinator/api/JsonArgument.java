package io.howdah.coordinator.api;

import io.howdah.coordinator.json.JsonValue;
import io.howdah.coordinator.result.ResultColumn;
import io.howdah.coordinator.session.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;

/** An element of {@code params}. */
@JsonDeserialize(using = JsonArgument.Reader.class)
record JsonArgument(JsonValue value) implements Request.Argument {
    @Override
    public @Nullable String text(ResultColumn.Shape type) {
        return value.text(type);
    }

    static Request request(@Nullable String sql, @Nullable List<JsonArgument> params) {
        return new Request(
                JsonValue.requireUnicode(Require.field("sql", sql)), params == null ? List.of() : List.copyOf(params));
    }

    static final class Reader extends ValueDeserializer<JsonArgument> {
        @Override
        public JsonArgument deserialize(JsonParser parser, DeserializationContext context) {
            return new JsonArgument(JsonValue.read(parser));
        }

        @Override
        public JsonArgument getNullValue(DeserializationContext context) {
            return new JsonArgument(new JsonValue.Null());
        }
    }
}
