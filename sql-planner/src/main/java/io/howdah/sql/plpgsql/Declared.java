package io.howdah.sql.plpgsql;

import io.howdah.sql.lexer.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A name that a block declares. */
public sealed interface Declared {
    String name();

    /** @param collation as SQL spells it; or empty */
    record Variable(
            int line,
            String name,
            Tokens type,
            String collation,
            boolean constant,
            boolean notNull,
            @Nullable Tokens initial)
            implements Declared {}

    record Alias(String name, List<String> target) implements Declared {}

    /** @param scroll SCROLL, NO SCROLL or empty */
    record Cursor(String name, String scroll, List<Variable> parameters, Tokens query) implements Declared {}
}
