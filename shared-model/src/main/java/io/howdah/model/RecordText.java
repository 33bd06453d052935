package io.howdah.model;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A row as PostgreSQL writes it, such as {@code (1,,"a b")}. */
public final class RecordText {
    private static final CharMatcher SPECIAL = CharMatcher.anyOf("\"\\(), \t\n\r\f\u000b");

    private RecordText() {}

    public static String of(List<? extends @Nullable String> fields) {
        StringJoiner row = new StringJoiner(",", "(", ")");
        for (String field : fields) {
            if (field == null) {
                row.add("");
            } else if (field.isEmpty() || SPECIAL.matchesAnyOf(field)) {
                row.add('"' + field.replace("\\", "\\\\").replace("\"", "\"\"") + '"');
            } else {
                row.add(field);
            }
        }
        return row.toString();
    }

    /** A row without fields reads as one with a NULL. */
    public static List<@Nullable String> fields(String row) {
        List<@Nullable String> fields = new ArrayList<>();
        StringBuilder field = null;
        boolean quoted = false;
        for (int at = 1; at < row.length(); at++) {
            char c = row.charAt(at);
            if (!quoted && (c == ',' || c == ')')) {
                fields.add(field == null ? null : field.toString());
                field = null;
                continue;
            }
            field = field == null ? new StringBuilder() : field;
            if (c == '\\' || (c == '"' && quoted && row.charAt(at + 1) == '"')) {
                field.append(row.charAt(++at));
            } else if (c == '"') {
                quoted = !quoted;
            } else {
                field.append(c);
            }
        }
        return fields;
    }
}
