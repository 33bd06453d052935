package io.howdah.coordinator.frontend.rest;

import io.howdah.coordinator.execution.Argument;
import io.howdah.coordinator.result.JsonValue;
import io.howdah.model.SqlError;
import io.howdah.model.SqlState;
import io.howdah.sql.statement.Syntax;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;

/** An element of {@code params}. */
@JsonDeserialize(using = JsonArgument.Reader.class)
record JsonArgument(JsonValue value) {

    private static final JsonArgument NULL = new JsonArgument(new JsonValue.Null());

    static Request request(@Nullable String sql, @Nullable List<JsonArgument> params) {
        return new Request(
                JsonValue.requireUnicode(Require.field("sql", sql)),
                params == null
                        ? List.of()
                        : params.stream()
                                .map(param -> new Argument(0, param.value::text))
                                .toList());
    }

    static final class Reader extends ValueDeserializer<JsonArgument> {
        @Override
        public JsonArgument deserialize(JsonParser parser, DeserializationContext context) {
            JsonValue value = JsonValue.read(parser);
            if (parser.streamReadContext().getEntryCount() > Syntax.MOST_PARAMETERS) {
                throw new SqlError(
                                SqlState.PROGRAM_LIMIT_EXCEEDED,
                                "there are more than " + Syntax.MOST_PARAMETERS + " parameters")
                        .withHint("Send many values as one array, as in \"id = ANY ($1)\".");
            }
            return new JsonArgument(value);
        }

        @Override
        public JsonArgument getNullValue(DeserializationContext context) {
            return NULL;
        }
    }
}
