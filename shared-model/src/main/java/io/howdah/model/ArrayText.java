package io.howdah.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads PostgreSQL's text for an array, in the spelling that {@link Quote#array} and drivers give it. */
public final class ArrayText {
    private ArrayText() {}

    /** Null unless it has one dimension, no bounds, and no white space or backslash outside quotes. */
    public static @Nullable List<@Nullable String> elements(String text) {
        int end = text.length() - 1;
        if (end < 1 || text.charAt(0) != '{' || text.charAt(end) != '}') {
            return null;
        }
        List<@Nullable String> elements = new ArrayList<>();
        StringBuilder element = new StringBuilder();
        for (int at = 1; end > 1 && at <= end; at++) {
            element.setLength(0);
            boolean quoted = text.charAt(at) == '"';
            at = quoted ? readQuoted(text, at + 1, element) : readBare(text, at, element);
            if (at > end || (at < end && text.charAt(at) != ',') || (!quoted && element.isEmpty())) {
                return null;
            }
            String value = element.toString();
            elements.add(!quoted && value.equalsIgnoreCase("NULL") ? null : value);
        }
        return elements;
    }

    /** Returns the place after the closing quote. */
    private static int readQuoted(String text, int from, StringBuilder element) {
        int at = from;
        for (; at < text.length() - 1 && text.charAt(at) != '"'; at++) {
            at += text.charAt(at) == '\\' ? 1 : 0;
            element.append(text.charAt(at));
        }
        return at + 1;
    }

    private static int readBare(String text, int from, StringBuilder element) {
        int at = from;
        for (; text.charAt(at) > ' ' && "{},\"\\".indexOf(text.charAt(at)) < 0; at++) {
            element.append(text.charAt(at));
        }
        return at;
    }
}
