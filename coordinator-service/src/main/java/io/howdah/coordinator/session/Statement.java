package io.howdah.coordinator.session;

import io.howdah.coordinator.query.Argument;
import io.howdah.sql.Tokens;
import java.util.List;

/** @param alone whether it is all of its request */
record Statement(Tokens tokens, List<Request.Argument> arguments, boolean alone) {
    /** The statement that starts at this token. Spaces stand for what came before, so errors keep their positions. */
    Statement from(int token) {
        String sql = tokens.sql();
        int start = tokens.start(token);
        return new Statement(
                new Tokens(" ".repeat(sql.codePointCount(0, start)) + sql.substring(start)), arguments, alone);
    }

    /** The arguments, for PostgreSQL to infer their types. */
    List<Argument> untypedArguments() {
        return arguments.stream()
                .map(argument -> new Argument(0, argument::text))
                .toList();
    }
}
