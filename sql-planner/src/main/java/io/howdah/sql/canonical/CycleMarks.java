package io.howdah.sql.canonical;

import io.howdah.sql.lexer.Tokens;

/** PostgreSQL prints the marks of a CYCLE clause with casts, but reads only {@code type 'value'} there. */
public final class CycleMarks {
    private CycleMarks() {}

    /** @param printed SQL as PostgreSQL prints it, or a part of that */
    public static String readable(String printed) {
        Tokens tokens = Tokens.caseSensitive(printed);
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            int end = tokens.is(i, "CYCLE") ? tokens.find(i, tokens.size(), "USING") : i;
            for (int cast = tokens.find(i, end, "::"); cast < end; cast = tokens.find(cast + 1, end, "::")) {
                int typeEnd = tokens.find(cast, end, "DEFAULT");
                sql.append(printed, copied, tokens.start(cast - 1))
                        .append(tokens.text(cast + 1, typeEnd))
                        .append(' ')
                        .append(tokens.text(cast - 1));
                copied = tokens.end(typeEnd - 1);
            }
        }
        return sql.append(printed, copied, printed.length()).toString();
    }
}
