package io.howdah.coordinator.sql.parser;

import io.howdah.coordinator.sql.Aliases;
import io.howdah.coordinator.sql.Schema;
import io.howdah.model.SqlError;
import io.howdah.sql.Tokens;
import java.util.List;

/** One text of canonical SQL, and what the whole statement shares. A view's definition is another source. */
record Source(Tokens tokens, Schema schema, Aliases aliases) {
    Source of(String sql) {
        return new Source(Tokens.caseSensitive(sql), schema, aliases);
    }

    /** The earliest of these keyword sequences outside brackets, or {@code to}. Words are separated by spaces. */
    int first(int from, int to, String... sequences) {
        int first = to;
        for (String sequence : sequences) {
            first = tokens.find(from, first, sequence.split(" "));
        }
        return first;
    }

    /** Whether the bracket at this place holds a query. */
    boolean opensQuery(int at) {
        return tokens.is(at, "(")
                && (tokens.isAny(at + 1, "SELECT", "WITH", "VALUES")
                        || (tokens.isAny(tokens.skip(at + 1), "UNION", "INTERSECT", "EXCEPT") && opensQuery(at + 1)));
    }

    /** The items inside the bracket at this place. */
    List<Tokens.Range> inside(int at) {
        return tokens.split(at + 1, tokens.skip(at) - 1);
    }

    /** The first word of each item inside the bracket at this place, if there is one. */
    List<String> names(int at) {
        return tokens.is(at, "(")
                ? inside(at).stream().map(item -> tokens.name(item.from())).toList()
                : List.of();
    }

    SqlError unknownSyntax(int at) {
        return SqlError.unsupported(
                "this syntax is not supported on distributed tables: "
                        + tokens.text(at, Math.min(at + 8, tokens.size())),
                "Write this part of the statement another way.");
    }
}
