package io.howdah.coordinator.session;

import io.howdah.coordinator.execution.Argument;
import io.howdah.sql.lexer.Tokens;
import io.howdah.sql.statement.Classifier;
import io.howdah.sql.statement.TypedStatement;
import java.util.List;

/**
 * A statement with its parameters' values, ready to run.
 *
 * @param alone whether no other statement will share its transaction, unless that is a block
 */
public record Portal(TypedStatement statement, List<Argument> arguments, boolean alone) {
    Tokens tokens() {
        return statement.tokens();
    }

    /** The statement that starts at this token. Spaces stand for what came before, so errors keep their positions. */
    Portal from(int token) {
        String sql = tokens().sql();
        int start = tokens().start(token);
        return with(" ".repeat(sql.codePointCount(0, start)) + sql.substring(start), arguments);
    }

    /** Another statement in this one's place. */
    Portal with(String sql, List<Argument> values) {
        return new Portal(Classifier.classify(new Tokens(sql)), values, alone);
    }
}
