package io.howdah.coordinator.result;

import io.howdah.coordinator.result.ResultColumn.ArrayOf;
import io.howdah.coordinator.result.ResultColumn.Scalar;
import io.howdah.coordinator.result.ResultColumn.Shape;
import io.howdah.model.SqlError;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.json.JsonFactory;

/**
 * A JSON value on its way to PostgreSQL. It is kept as text: a tree would respell numbers, and take many times the
 * memory of a long array.
 */
public sealed interface JsonValue {
    /** Whoever reads the text has limited its size. */
    JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    record Null() implements JsonValue {
        @Override
        public String json() {
            return "null";
        }
    }

    /** A number, true or false. */
    record Literal(String json) implements JsonValue {}

    record Text(String text) implements JsonValue {
        @Override
        public String json() {
            StringBuilder json = new StringBuilder("\"");
            JsonStringEncoder.getInstance().quoteAsString(text, json);
            return json.append('"').toString();
        }
    }

    record Array(String json) implements JsonValue {}

    record Members(String json) implements JsonValue {}

    String json();

    static JsonParser parser(String json) {
        return FACTORY.createParser(ObjectReadContext.empty(), json);
    }

    /** Reads the value that starts at the parser's current token. */
    static JsonValue read(JsonParser parser) {
        return switch (parser.currentToken()) {
            case VALUE_NULL -> new Null();
            case VALUE_STRING -> new Text(requireUnicode(parser.getString()));
            case START_ARRAY -> new Array(copy(parser, new StringBuilder()).toString());
            case START_OBJECT -> new Members(copy(parser, new StringBuilder()).toString());
            default -> new Literal(parser.getString());
        };
    }

    private static StringBuilder copy(JsonParser parser, StringBuilder json) {
        if (!parser.currentToken().isStructStart()) {
            return json.append(read(parser).json());
        }
        json.append(parser.getString());
        for (String comma = ""; !parser.nextToken().isStructEnd(); comma = ",") {
            json.append(comma);
            if (parser.hasToken(JsonToken.PROPERTY_NAME)) {
                json.append(new Text(requireUnicode(parser.currentName())).json())
                        .append(':');
                parser.nextToken();
            }
            copy(parser, json);
        }
        return json.append(parser.getString());
    }

    /** JSON can spell half of a surrogate pair, which encoding would silently turn into a question mark. */
    static String requireUnicode(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at)) && Character.isBmpCodePoint(text.codePointAt(at++))) {
                throw new SqlError("22021", "a JSON string holds half of a Unicode surrogate pair");
            }
        }
        return text;
    }

    static boolean isJson(Shape type) {
        return type instanceof Scalar(String name) && (name.equals("json") || name.equals("jsonb"));
    }

    /** PostgreSQL's text for this as a value of the type, or null for NULL. A string is that text already. */
    default @Nullable String text(Shape type) {
        return switch (this) {
            case Null() -> null;
            case Text(String text) -> text;
            case Array(String json)
            when !isJson(type) -> {
                try (JsonParser parser = parser(json)) {
                    parser.nextToken();
                    StringBuilder text = new StringBuilder();
                    appendArray(parser, type instanceof ArrayOf of ? of : new ArrayOf(new Scalar("text"), ','), text);
                    yield text.toString();
                }
            }
            default -> json();
        };
    }

    private static void appendArray(JsonParser parser, ArrayOf type, StringBuilder text) {
        boolean ofJson = isJson(type.element());
        text.append('{');
        for (boolean first = true; parser.nextToken() != JsonToken.END_ARRAY; first = false) {
            if (!first) {
                text.append(type.delimiter());
            }
            if (parser.hasToken(JsonToken.START_ARRAY) && !ofJson) {
                appendArray(parser, type, text);
                continue;
            }
            JsonValue element = read(parser);
            String value = ofJson && element instanceof Text ? element.json() : element.text(type.element());
            text.append(
                    value == null ? "NULL" : '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        }
        text.append('}');
    }
}
