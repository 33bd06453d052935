package io.howdah.coordinator.json;

import io.howdah.coordinator.result.ResultColumn.ArrayOf;
import io.howdah.coordinator.result.ResultColumn.Scalar;
import io.howdah.coordinator.result.ResultColumn.Shape;
import io.howdah.model.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.JsonStringEncoder;

/** A JSON value on its way to PostgreSQL. Unlike a Jackson tree, it keeps every number as it was written. */
public sealed interface JsonValue {
    record Null() implements JsonValue {}

    /** A number, true or false. */
    record Literal(String text) implements JsonValue {}

    record Text(String text) implements JsonValue {}

    record Array(List<JsonValue> elements) implements JsonValue {}

    record Members(List<Member> members) implements JsonValue {}

    record Member(String name, JsonValue value) {}

    /** Reads the value that starts at the parser's current token. */
    static JsonValue read(JsonParser parser) {
        return switch (parser.currentToken()) {
            case VALUE_NULL -> new Null();
            case VALUE_STRING -> new Text(requireUnicode(parser.getString()));
            case START_ARRAY -> {
                List<JsonValue> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(read(parser));
                }
                yield new Array(elements);
            }
            case START_OBJECT -> {
                List<Member> members = new ArrayList<>();
                for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                    parser.nextToken();
                    members.add(new Member(requireUnicode(name), read(parser)));
                }
                yield new Members(members);
            }
            default -> new Literal(parser.getString());
        };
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
            case Literal(String text) -> text;
            case Text(String text) -> text;
            case Array array
            when !isJson(type) ->
                arrayText(array, type instanceof ArrayOf of ? of : new ArrayOf(new Scalar("text"), ','));
            default -> json();
        };
    }

    default String json() {
        StringBuilder json = new StringBuilder();
        appendJson(json);
        return json.toString();
    }

    private void appendJson(StringBuilder json) {
        switch (this) {
            case Null() -> json.append("null");
            case Literal(String text) -> json.append(text);
            case Text(String text) -> appendString(text, json);
            case Array(List<JsonValue> elements) -> {
                json.append('[');
                for (int i = 0; i < elements.size(); i++) {
                    elements.get(i).appendJson(json.append(i == 0 ? "" : ","));
                }
                json.append(']');
            }
            case Members(List<Member> members) -> {
                json.append('{');
                for (int i = 0; i < members.size(); i++) {
                    appendString(members.get(i).name(), json.append(i == 0 ? "" : ","));
                    members.get(i).value().appendJson(json.append(':'));
                }
                json.append('}');
            }
        }
    }

    private static void appendString(String text, StringBuilder json) {
        JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
        json.append('"');
    }

    private static String arrayText(Array array, ArrayOf type) {
        return array.elements().stream()
                .map(element -> elementText(element, type))
                .collect(Collectors.joining(String.valueOf(type.delimiter()), "{", "}"));
    }

    private static String elementText(JsonValue element, ArrayOf type) {
        boolean json = isJson(type.element());
        if (element instanceof Array dimension && !json) {
            return arrayText(dimension, type);
        }
        String text = json && element instanceof Text ? element.json() : element.text(type.element());
        return text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
